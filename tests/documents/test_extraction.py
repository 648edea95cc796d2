from io import BytesIO

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.documents.extraction import extract
from quoth.documents.files import read_document
from quoth.documents.markdown import blank_markup
from tests.support.files import SCAN, word_bytes, write_pdf, write_word


def text_of(raw, kind=None):
    document = extract(BytesIO(raw), "file", kind)
    assert not document.unread
    return document.text


def test_a_pdf_knows_its_pages(tmp_path):
    document = read_document(write_pdf(tmp_path / "a.pdf", "First café.", "", "Third page."))
    assert [document.page_at(document.text.index(w)) for w in ("café", "Third")] == [1, 3]
    assert not document.unread


def test_a_scanned_page_is_named_even_with_a_stamp_on_it(tmp_path):
    def stamped(canvas):
        from PIL import Image

        canvas.drawInlineImage(Image.new("L", (9, 9)), 0, 0, 595, 842)
        canvas.drawString(72, 30, "Scanned by Office 3")

    document = read_document(write_pdf(tmp_path / "a.pdf", "Typed.", SCAN, stamped))
    assert "Typed." in document.text
    assert [(u.page, "OCR" in u.reason) for u in document.unread] == [(2, True), (3, True)]


def test_form_values_are_read_with_their_labels(tmp_path):
    def form(canvas):
        canvas.drawString(72, 705, "Tenant name:")
        canvas.acroForm.textfield("Ada Roe", name="Text7", x=160, y=700, height=18)
        canvas.acroForm.textfield("hunter2", name="pin", x=160, y=600, fieldFlags="password")
        for y, label, checked in ((500, "Has pets", True), (450, "Smokes", False)):
            canvas.acroForm.checkbox(checked, name=f"box{y}", x=72, y=y)
            canvas.drawString(100, y + 6, label)

    text = read_document(write_pdf(tmp_path / "a.pdf", form)).text
    assert "Tenant name: Ada Roe." in text and "Has pets: Yes." in text
    assert "hunter2" not in text and "Smokes:" not in text


def test_a_pdf_that_only_forbids_changes_is_read(tmp_path):
    from reportlab.lib.pdfencrypt import StandardEncryption

    locked = StandardEncryption("", "owner", canModify=0)
    assert "Open." in read_document(write_pdf(tmp_path / "a.pdf", "Open.", encrypt=locked)).text


def test_word_headers_and_tables(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Contract 17"
    document.sections[0].footer.paragraphs[0].text = "Confidential"
    document.add_paragraph("Before.")
    rows = [("Rent", "900 euros"), ("Term", "A year")]
    for row, texts in zip(document.add_table(2, 2).rows, rows, strict=True):
        row.cells[0].text, row.cells[1].text = texts
    document.add_paragraph("After.")
    document.save(tmp_path / "a.docx")
    assert read_document(tmp_path / "a.docx").text.split("\n\n") == [
        *("Contract 17", "Before.", "Rent: 900 euros.", "Term: A year.", "After.", "Confidential")
    ]


def test_word_reads_as_with_its_changes_accepted():
    body = """<w:p><w:r><w:t xml:space="preserve">Notice is </w:t></w:r>
        <w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins><w:r><w:t>60</w:t></w:r></w:ins>
        <w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>
        <w:r><w:instrText>PAGE</w:instrText></w:r>
        <w:sdt><w:sdtContent><w:r><w:tab/><w:t>days</w:t></w:r></w:sdtContent></w:sdt></w:p>"""
    assert text_of(word_bytes(body)) == "Notice is 60 days"


def test_a_word_file_cannot_pull_in_another_file(tmp_path):
    (tmp_path / "key").write_text("private")
    prologue = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{(tmp_path / "key").as_uri()}">]>'
    raw = word_bytes("<w:p><w:r><w:t>Hello &x;</w:t></w:r></w:p>", prologue)
    assert "private" not in extract(BytesIO(raw), "file").text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>One<br>two<p>Th<b>re</b>e &amp; f&ouml;ur", "One\ntwo\n\nThree & föur"),
        ("<script>no</script><style>no</style><!-- no --><p hidden>no</p>Yes", "Yes"),
        ("<ul><li>a\n b<li>c</ul><pre>x\ny</pre>", "a b\n\nc\n\nx\ny"),
        (
            "<table><tr><th>Boat<th>Seats<th>Built<tr><td>Tern<td>80<td>1987</table>",
            "Boat | Seats | Built.\n\nBoat: Tern, Seats: 80, Built: 1987.",
        ),
    ],
)
def test_html_is_what_a_browser_shows(html, text):
    assert text_of(html.encode(), "html") == text


def test_a_page_may_declare_its_encoding():
    page = '<html><meta charset="shift_jis"><p>港の朝はとても静かです。船は六時に出ます。'
    assert text_of(page.encode("shift_jis")) == page.rpartition(">")[2]


def test_markdown_keeps_its_text_and_hides_its_markup_from_the_model():
    source = "Pay **90 euros** to [the office](https://example.org/a_(b)).\n"
    document = extract(BytesIO(source.encode()), "a.md", "markdown")
    assert document.text == source
    assert document.plain.split() == ["Pay", "90", "euros", "to", "the", "office", "."]


@given(st.text('[]()*_`! \na"', max_size=40))
def test_hiding_markup_moves_nothing(text):
    assert all(new in (old, " ") for old, new in zip(text, blank_markup(text), strict=True))


def test_the_content_outranks_the_name(tmp_path):
    assert read_document(write_pdf(tmp_path / "a.txt", "A PDF.")).page_starts == (0,)
    assert read_document(write_word(tmp_path / "b.pdf", "A Word file.")).text == "A Word file."


@pytest.mark.parametrize(
    ("name", "raw", "reason"),
    [
        ("a.pdf", b"%PDF-1.7\nnothing more", "damaged PDF"),
        ("a.pdf", b"<html>Sign in to download", "damaged PDF"),
        ("a.docx", word_bytes("<w:p>")[:-30], "damaged Word"),
        ("a.docx", word_bytes("<w:p>"), "damaged Word"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(99), "encrypted or old"),
        ("a.txt", b"", "empty"),
        ("a.html", b"<script>app()</script>", "no text"),
        ("a.png", b"\x89PNG\r\n", "picture"),
    ],
    ids=range(8),
)
def test_what_cannot_be_read_says_why(tmp_path, name, raw, reason):
    (tmp_path / name).write_bytes(raw)
    document = read_document(tmp_path / name)
    assert document.text == "" and reason in document.unread[0].reason
