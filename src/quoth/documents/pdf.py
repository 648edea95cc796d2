"""The text of a PDF file, page by page, with what was filled into its forms."""

import ctypes
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import accumulate
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from quoth import limits
from quoth.documents.document import Document, Unread
from quoth.errors import DataError

# A scanner adds a few words of its own, such as a page number or its name.
MOST_STAMPED_CHARACTERS = 100
LEAST_SCANNED_SHARE = 0.5
LEAST_DRAWN_LETTERS = 50
FURTHEST_LABEL = 220  # points

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe for threads
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")
_LIGATURES = str.maketrans(
    {"\ufb00": "ff", "\ufb01": "fi", "\ufb02": "fl", "\ufb03": "ffi", "\ufb04": "ffl"}
)
_FILLED = (
    pdfium.FPDF_FORMFIELD_TEXTFIELD,
    pdfium.FPDF_FORMFIELD_COMBOBOX,
    pdfium.FPDF_FORMFIELD_LISTBOX,
)
_PASSWORD_FIELD = 1 << 13


def pdf_document(raw: bytes, name: str) -> Document:
    """A page that is a picture, or is damaged, is named as unread. A blank one is not."""
    with _ONE_AT_A_TIME, closing(_open(raw)) as pdf:
        limits.PAGES.check(len(pdf), "it")
        texts, unread, size = [], [], 0
        for number in range(1, len(pdf) + 1):
            text, fault = _read_page(pdf, number)
            texts.append(text + "\n")
            unread += [Unread(name, fault, number)] if fault else []
            limits.TEXT.check(size := size + len(text), "it")
    starts = (0, *accumulate(len(text) for text in texts[:-1]))
    return Document(name, "".join(texts), starts, tuple(unread))


def _open(raw: bytes) -> Any:
    try:
        pdf = pypdfium2.PdfDocument(raw)
        if pdf.get_formtype() != pdfium.FORMTYPE_XFA_FULL:
            pdf.init_forms()
            return pdf
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise DataError("it is encrypted; save a copy without its password") from error
        raise DataError("it is a damaged PDF file; export it again") from error
    pdf.close()
    raise DataError("it is a dynamic XFA form, with no pages of its own; print it to a new PDF")


def _read_page(pdf: Any, number: int) -> tuple[str, str | None]:
    try:
        with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as letters:
            printed = _tidy(letters.get_text_bounded())
            text = "\n".join([printed, *_form_values(pdf, page, letters)]).strip()
            if len(printed) <= MOST_STAMPED_CHARACTERS and _is_picture(page, has_text=bool(text)):
                return text, "it is a scan or a picture, with no text to read; run OCR on it"
            return text, None
    except pypdfium2.PdfiumError:
        return "", "it is damaged"


def _tidy(text: str) -> str:
    return _LINE_END_HYPHEN.sub("", text).replace("\r\n", "\n").translate(_LIGATURES).strip()


def _is_picture(page: Any, *, has_text: bool) -> bool:
    objects = list(page.get_objects())
    images = [item.get_bounds() for item in objects if item.type == pdfium.FPDF_PAGEOBJ_IMAGE]
    if not has_text:
        return bool(images) or len(objects) >= LEAST_DRAWN_LETTERS
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    return bool(covered >= LEAST_SCANNED_SHARE * page.get_width() * page.get_height())


def _form_values(pdf: Any, page: Any, letters: Any) -> Iterator[str]:
    """A line of "label: value" for each field that is filled in, or box that is ticked."""
    for index in range(pdfium.FPDFPage_GetAnnotCount(page) if pdf.formenv else 0):
        widget = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            field = (pdf.formenv, widget)
            is_ticked = pdfium.FPDFAnnot_IsChecked(*field)
            is_filled = pdfium.FPDFAnnot_GetFormFieldType(*field) in _FILLED
            is_secret = pdfium.FPDFAnnot_GetFormFieldFlags(*field) & _PASSWORD_FIELD
            value = _string(pdfium.FPDFAnnot_GetFormFieldValue, field)
            if value and (is_ticked or (is_filled and not is_secret)):
                yield f"{_label(field, letters, is_box=is_ticked)}: {value.rstrip('.')}."
        finally:
            pdfium.FPDFPage_CloseAnnot(widget)


def _label(field: tuple[Any, Any], letters: Any, *, is_box: bool) -> str:
    """What is printed beside the field, or its tooltip. Its name is often as bare as "Text7"."""
    box = pdfium.FS_RECTF()
    pdfium.FPDFAnnot_GetRect(field[1], box)
    middle = (box.bottom + box.top) / 2
    left, right = (
        (box.right, box.right + FURTHEST_LABEL) if is_box else (box.left - FURTHEST_LABEL, box.left)
    )
    printed = " ".join(letters.get_text_bounded(left, middle - 4, right, middle + 4).split())
    name = _string(pdfium.FPDFAnnot_GetFormFieldName, field).rpartition(".")[2]
    tooltip = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, field)
    # On a line of several fields, the words before an earlier colon belong to another.
    beside = printed.strip(" :_.").rpartition(":")[2].strip(" _.")
    return (tooltip if tooltip != name else "").rstrip(": ") or beside or name.replace("_", " ")


def _string(getter: Callable[..., int], field: tuple[Any, Any]) -> str:
    buffer = ctypes.create_string_buffer(getter(*field, None, 0))
    getter(*field, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), len(buffer))
    return " ".join(buffer.raw.decode("utf-16-le", "replace").rstrip("\0").split())
