from hypothesis import given
from hypothesis import strategies as st

from quoth.engine.words import CHARACTER_IDS, FEATURES
from quoth.reading.words import WordTokenizer, words_in


def test_words_are_split_as_glove_has_them():
    text = "Ada’s well-known U.S. firm didn't pay $1,250.50 to O'Neil (cafe\u0301)東京."
    wanted = "Ada 's well - known U.S. firm did n't pay $ 1,250.50 to O ' Neil ( café ) 東 京 ."
    assert " ".join(words_in(text)) == wanted


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\ufeff")))
def test_tokens_hold_every_character_but_spaces(text):
    tokenizer = WordTokenizer([])
    tokens = tokenizer.split(text)
    assert "".join(text[start:end] for start, end in tokens.offsets) == "".join(text.split())
    assert tokenizer.pack(tokens.ids, tokens.ids)["context_characters"].max() < CHARACTER_IDS


def test_a_word_is_sought_as_is_then_lower_capitalised_and_upper():
    tokenizer = WordTokenizer(["Apple", "apple", "Oslo", "NATO"])
    ids = tokenizer.split("Apple APPLE oslo nato other").ids
    assert tokenizer.pack(ids, ids)["context_words"].tolist() == [0, 1, 2, 3, 4, 0]


def test_match_features():
    tokenizer = WordTokenizer([])
    question, context = (tokenizer.split(t).ids for t in ("Who Builds mills", "Bo builds mill Who"))
    features = tokenizer.pack(question, context)["context_features"]
    assert features.shape == (5, FEATURES)
    assert features[:, :3].tolist() == [[0, 0, 0], [0, 0, 0], [0, 1, 1], [0, 0, 1], [1, 1, 1]]
    assert features[:, -1].tolist() == [1, 0, 0, 0, 0]
