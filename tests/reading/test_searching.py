import csv
from dataclasses import replace
from pathlib import Path

import pytest

import quoth
from quoth.reading.deciding import Decider
from tests.support.files import write_contracts

HANDBOOK = (Path(__file__).parents[2] / "examples/staff/handbook.md").read_text("utf-8")
NOTICE = "How long is the notice period after probation?"


@pytest.fixture(scope="module")
def paraphrases():
    with Path(__file__).with_name("paraphrases.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_a_long_context_is_searched(fast):
    text = "🚢 " + HANDBOOK.replace("\n", "\r\n")
    answer = fast.ask(NOTICE, text)
    assert answer.text == text[answer.start : answer.end] == "two months"
    assert answer.passages_read < 5 < answer.passages


def test_the_path_changes_above_a_thousand_words(fast):
    def passages(words):
        return fast.ask("Who?", " ".join(HANDBOOK.split()[:words])).passages

    assert passages(1000) == 1 < passages(1001)


def test_read_all_reads_the_text_as_one(fast):
    answer = fast.ask(NOTICE, HANDBOOK, read_all=True)
    assert (answer.text, answer.passages_read, answer.passages) == ("two months", 1, 1)


def test_weak_word_matches_are_read_further_before_abstaining(fast):
    answer = fast.ask("Who is the king of Spain?", HANDBOOK)
    assert not answer and answer.passages_read == answer.passages


def test_paraphrases_lose_little_against_reading_everything(fast, paraphrases):
    def right(**options):
        answers = fast.ask_many(((row["question"], HANDBOOK) for row in paraphrases), **options)
        return sum(
            row["answer"] in answer.text if row["answer"] else not answer
            for row, answer in zip(paraphrases, answers, strict=True)
        )

    assert right() >= max(right(read_all=True) - 2, len(paraphrases) // 2)


def test_an_answer_does_not_depend_on_the_other_questions(fast, paraphrases):
    pairs = [(NOTICE, HANDBOOK), (NOTICE, "It is a week."), (paraphrases[0]["question"], HANDBOOK)]
    assert list(fast.ask_many(pairs)) == [fast.ask(*pair) for pair in pairs]


def test_a_bad_pair_raises_after_the_answers_before_it(fast):
    answers = fast.ask_many([(NOTICE, HANDBOOK), (" ", HANDBOOK)])
    assert next(answers).text == "two months"
    with pytest.raises(quoth.InputError, match="blank"):
        next(answers)


def test_long_texts_have_their_own_threshold_and_calibration(fast):
    assert fast.decider.documents.calibration != fast.decider.calibration
    shy = replace(fast, decider=replace(fast.decider, documents=Decider(threshold=0.0)))
    assert not shy.ask(NOTICE, HANDBOOK) and shy.ask(NOTICE, HANDBOOK[-500:])
    assert shy.ask(NOTICE, HANDBOOK, threshold=0.5)


def test_candidates_come_from_several_passages_and_share_one_confidence(fast):
    candidates = fast.candidates("How many days?", HANDBOOK, top_k=6)
    assert all(HANDBOOK[c.start : c.end] == c.text for c in candidates) and len(candidates) == 6
    assert max(c.start for c in candidates) - min(c.start for c in candidates) > 1400
    confidences = [candidate.confidence for candidate in candidates]
    assert confidences == sorted(confidences, reverse=True)


@pytest.mark.parametrize(
    ("tenant", "rent", "file", "page", "line"),
    [
        ("Ada Roe", "910", "a.txt", None, 3),
        ("Bo Lund", "920", "b.pdf", 2, None),
        ("Cy Dale", "930", "c.docx", None, 3),
        ("Di Moss", "940", "d.html", None, 3),
    ],
)
def test_an_answer_names_its_place(fast, tmp_path, tenant, rent, file, page, line):
    folder = write_contracts(tmp_path / "in")
    answer = fast.ask_documents(f"What is the monthly rent of {tenant}?", folder, top_k=2)
    assert answer.text == answer.document.text[answer.start : answer.end] == f"{rent} euros"
    assert (answer.file, answer.page, answer.line) == (str(folder / file), page, line)
    assert answer.sentence == f"The monthly rent is {rent} euros."
    assert (len(answer.candidates), len(answer.unread)) == (2, 2)


def test_a_rival_answer_in_another_file_lowers_the_confidence(fast, tmp_path):
    for name, text in {"a": "The rent is 910 euros.", "b": "Boats are white."}.items():
        (tmp_path / name).write_text(text)
    alone = fast.ask_documents("How much is the rent?", tmp_path)
    (tmp_path / "b").write_text("The rent is 920 euros.")
    rivalled = fast.ask_documents("How much is the rent?", tmp_path)
    assert rivalled and rivalled.confidence < alone.confidence - 0.1


def test_an_ensemble_searches_too(fast):
    assert quoth.load("balanced").ask(NOTICE, HANDBOOK).text == "two months"
