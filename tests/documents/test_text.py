import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.documents.sentences import sentence_around
from quoth.documents.text import decode_text
from quoth.errors import DataError

WESTERN = "Señor Núñez paid £6.50 for a “crème brûlée” at the café.\r\nThen he left.\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_usual_encodings(encoding):
    assert decode_text(WESTERN.encode(encoding)) == WESTERN


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_any_utf8_is_read_as_utf8(text):
    assert decode_text(f"IFN-β and IL-1β {text}".encode()) == f"IFN-β and IL-1β {text}"


def test_another_code_page_is_refused_and_not_garbled():
    with pytest.raises(DataError, match="save it as UTF-8"):
        decode_text("Паром отходит от северного причала в шесть часов утра.".encode("cp1251"))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "é",
        "Zoë",
        "Hi",
        "Padded by an export.\0",
        "港口的早晨很安静。",
        "🎉🚢👩‍🔧 ok",
        "Use charset=latin-1 for Zoë.",
        "\x1b[31mred\x1b[0m \x07\x07 é",
        "|--|--|\n|±≤|∑∫|\n" * 9,
    ],
)
def test_utf8_is_always_read_as_utf8(text):
    assert decode_text(text.encode()) == text


def test_binary_files_are_refused():
    with pytest.raises(DataError, match="is not text"):
        decode_text(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("One. It was X, by Dr. J. Roe, for $1.50. Two.", "It was X, by Dr. J. Roe, for $1.50."),
        ("Title\r\n\r\nIt was\r\nX then\r\n\r\nMore", "It was\r\nX then"),
        ("一。二X三。四", "二X三。"),
        ("- one\n- X two\n- three", "- X two"),
    ],
)
def test_sentence_around(text, sentence):
    start, end = sentence_around(text, text.index("X"), text.index("X") + 1)
    assert text[start:end] == sentence
