from dataclasses import replace

import pytest

import quoth
from quoth.data.example import Label
from quoth.data.squad_writing import write_examples
from quoth.evaluation.calibrating import fit_and_judge
from quoth.evaluation.fitting import fit
from quoth.evaluation.folds import folds
from quoth.evaluation.metric import mark
from quoth.evaluation.reliability import calibration_error, raw_scores, reliability, score_answers
from quoth.reading.calibration import RAW_ABSTENTION, RAW_ANSWER, log_odds
from quoth.reading.deciding import RAW, Decider
from quoth.reading.manifest import read_manifest
from quoth.reading.presets import PRESET_FOLDER, PRESETS
from tests.reading.test_reader import FERRY
from tests.support.commands import run, run_json
from tests.support.readings import reading, shy_and_overconfident
from tests.support.toy import toy_examples

DEV = shy_and_overconfident(3000)
FRESH = shy_and_overconfident(3000, seed=1)


def test_calibration_error_by_hand():
    bins = reliability([0.95, 0.95, 1.0, 0.1], [1, 0, 1, 1])
    assert calibration_error(bins) == pytest.approx((3 * (2.9 / 3 - 2 / 3) + 0.9) / 4)


def test_folds_keep_articles_whole_and_score_each_question_once():
    examples, scored = DEV[0][:95], []
    for known, held in folds(examples):
        assert not {examples[i].document for i in known} & {examples[i].document for i in held}
        scored += held
    assert sorted(scored) == list(range(95))


def test_it_recovers_the_true_threshold_and_chances():
    decider = fit(*DEV, RAW)
    assert log_odds(decider.threshold) == pytest.approx(4, abs=1)
    raw, fitted = raw_scores(*FRESH), score_answers(FRESH[0], list(map(decider.decide, FRESH[1])))
    assert raw["ece"] > 0.1 and fitted["ece"] < 0.025
    assert fitted["f1"] > raw["f1"] + 3


def test_a_precision_target_holds_on_fresh_questions_and_changes_no_result():
    result = fit_and_judge(*DEV, RAW, precision_target=0.95)
    answers = list(map(result.decider.decide, FRESH[1]))
    right = [
        mark(e, a.text).exact for e, a in zip(FRESH[0], answers, strict=True) if not a.needs_review
    ]
    assert 0.94 < sum(right) / len(right) < 0.97
    assert result.reviews[0].cleared == pytest.approx(len(right), rel=0.15)
    assert [a.text for a in answers] == [a.text for a in map(fit(*DEV, RAW).decide, FRESH[1])]


def test_a_recurring_question_gets_a_cut_off_of_its_own():
    easy = shy_and_overconfident(400, seed=2, question="Where is it?")
    hard = shy_and_overconfident(400, seed=3, question="Who is it?")
    noise = [replace(e, labels=(Label("Oslo", 0),) * (n % 2)) for n, e in enumerate(hard[0])]
    result = fit_and_judge(easy[0] + noise, easy[1] + hard[1], RAW, precision_target=0.9)
    cleared = {review.question: review.cleared for review in result.reviews}
    assert cleared["Where is it?"] > 150 and cleared["Who is it?"] < 20
    sure = reading(1e-6, Oslo=1 - 1e-6)
    assert not result.decider.decide(sure, " where is it").needs_review
    assert result.decider.decide(sure, "Who is it?").needs_review


@pytest.mark.parametrize("answerable", [True, False])
def test_labels_of_one_kind_leave_the_threshold_alone(answerable):
    pairs = [(e, r) for e, r in zip(*DEV, strict=True) if bool(e.labels) == answerable]
    result = fit_and_judge(*zip(*pairs, strict=True), Decider(0.3))
    assert (result.decider.threshold, result.decider.calibration.abstention) == (
        0.3,
        RAW_ABSTENTION,
    )
    assert (result.decider.calibration.answer != RAW_ANSWER) == answerable
    assert "no label is" in result.notes[0]


@pytest.mark.parametrize("count", [1, 2, 12])
def test_a_few_labels_promise_nothing(count):
    result = fit_and_judge(DEV[0][:count], DEV[1][:count], RAW, precision_target=0.95)
    assert result.decider.threshold == 0.5
    assert result.decider.calibration.answer[1:] == pytest.approx(RAW_ANSWER[1:], abs=1e-5)
    assert all(result.decider.decide(own).needs_review for own in FRESH[1][:50])
    assert "every result will need review" in result.notes[-1]


def test_calibrated_candidates_fall_in_confidence(fast):
    sure = [c.confidence for c in fast.candidates("When do boats leave?", FERRY, top_k=6)]
    assert sure == sorted(sure, reverse=True) and sure[0] + sure[1] <= 1


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_calibrated_and_its_unchecked_manifest_is_valid(name, tmp_path):
    (tmp_path / "quoth.json").write_bytes((PRESET_FOLDER / name / "quoth.json").read_bytes())
    checked, trusted = read_manifest(tmp_path), read_manifest(PRESET_FOLDER / name)
    assert checked.calibration.answer != RAW_ANSWER
    assert (checked.members, checked.rule) == (trusted.members, trusted.rule)
    assert checked.decider.decide(DEV[1][0]) == trusted.decider.decide(DEV[1][0])


def test_the_ensemble_presets_answer():
    answer = quoth.load("balanced").ask("How long is the crossing?", FERRY)
    assert answer.text == "25 minutes" and answer.confidence > 0.7


def test_the_command_writes_a_model_that_marks_doubt_unless_raw(trained, tmp_path):
    examples, model = toy_examples(120, seed=7), trained["bidaf-cpu"].folder
    dev, out = write_examples(tmp_path / "dev.json", examples), tmp_path / "out"
    result = run("calibrate", "-m", model, "--dev", dev, "--out", out, "--precision-target", 0.999)
    assert "0 of 120 clear it" in result.stdout and "will need review" in result.stderr
    ask = ("ask", examples[0].question, "--text", examples[0].context, "-m", out)
    assert "needs review" in run(*ask).stdout and not run_json(*ask, "--raw")["needs_review"]
    assert "fitted on these very questions" in run("evaluate", dev, "-m", out).stderr
    assert run_json("evaluate", dev, "-m", out, "--raw") == run_json(
        "evaluate", dev, "-m", model, "--raw"
    )
    predicted = run("predict", dev, "-m", out, "--candidates", tmp_path / "saved.jsonl")
    assert "120 results need review" in predicted.stderr
    again = quoth.calibrate(
        model, dev=dev, out=tmp_path / "again", candidates=tmp_path / "saved.jsonl"
    )
    assert again.decider.threshold == quoth.load(out).decider.threshold
    with pytest.raises(quoth.InputError, match="another model"):
        other = trained["bert-128"].folder
        quoth.calibrate(other, dev=dev, out=tmp_path / "no", candidates=tmp_path / "saved.jsonl")
