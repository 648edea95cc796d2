"""Real PDF and Word files, made by other programs' libraries."""

import zipfile
from io import BytesIO

import docx
from PIL import Image
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfgen.canvas import Canvas

SCAN = object()
WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def write_pdf(path, *pages, **options):
    """A page is its text, `SCAN`, or a function that draws on the canvas."""
    canvas = Canvas(str(path), **options)
    for page in pages:
        if page is SCAN:
            canvas.drawImage(ImageReader(Image.new("L", (60, 80), 200)), 0, 0, 595, 842)
        elif callable(page):
            page(canvas)
        else:
            for number, line in enumerate(simpleSplit(page, "Helvetica", 12, 450)):
                canvas.drawString(72, 770 - 15 * number, line)
        canvas.showPage()
    canvas.save()
    return path


def write_word(path, *paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(path)
    return path


def word_bytes(body, prologue=""):
    """A Word file with that XML as its body."""
    xml = f'{prologue}<w:document xmlns:w="{WORD_NAMESPACE}"><w:body>{body}</w:body></w:document>'
    with zipfile.ZipFile(raw := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", xml)
    return raw.getvalue()


def write_contracts(folder):
    """One of each format, each with its own rent, and two that cannot be read."""
    folder.mkdir()
    rent = "The tenant is {}. The monthly rent is {} euros.".format
    (folder / "a.txt").write_text(f"Lease\n\n{rent('Ada Roe', 910)}\n")
    write_pdf(folder / "b.pdf", "This lease has two pages.", rent("Bo Lund", 920))
    write_word(folder / "c.docx", "Lease", rent("Cy Dale", 930))
    (folder / "d.html").write_text(f"<h1>Lease</h1><p>{rent('<b>Di</b> Moss', 940)}")
    write_pdf(folder / "e.pdf", rent("Eve Hart", 950), encrypt="secret")
    write_pdf(folder / "f.pdf", SCAN)
    return folder
