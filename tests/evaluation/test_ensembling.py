import itertools
import json
import shutil
from dataclasses import replace

import pytest

import quoth
from quoth.data.squad_writing import write_examples
from quoth.evaluation.answering import pairs_of
from quoth.evaluation.saved import read_saved
from quoth.reading.model import Model
from tests.reading.test_reader import FERRY
from tests.support.commands import assert_refused, run, run_json
from tests.support.readings import reading, save_candidates, shy_and_overconfident
from tests.support.toy import toy_examples

UNSEEN = toy_examples(24, seed=5)
RULES = [("max-pair", {}), ("vote", {"weights": [2, 3]}), ("cascade", {"cut_off": 0.4})]


@pytest.fixture(scope="module")
def members(trained):
    """A word-level reader and a transformer."""
    return [outcome.folder for outcome in trained.values()]


@pytest.fixture(scope="module")
def unseen_file(tmp_path_factory):
    return write_examples(tmp_path_factory.mktemp("unseen") / "unseen.json", UNSEEN)


@pytest.fixture(scope="module")
def files(members, unseen_file):
    paths = [unseen_file.with_name("words.jsonl"), unseen_file.with_name("bert.jsonl.gz")]
    for member, path in zip(members, paths, strict=True):
        assert run("predict", unseen_file, "-m", member, "--candidates", path).returncode == 0
    return paths


@pytest.mark.parametrize(("rule", "options"), RULES)
def test_saved_candidates_give_the_same_as_live_members(members, files, tmp_path, rule, options):
    quoth.ensemble(members, rule=rule, out=tmp_path / "live", **options)
    quoth.ensemble(files, rule=rule, out=tmp_path / "saved", **options)
    reader = quoth.load(tmp_path / "live")
    saved = read_saved(tmp_path / "saved/candidates.jsonl.gz", "saved").of(UNSEEN)
    assert list(reader.model.read(pairs_of(UNSEEN))) == saved
    predictions = json.loads((tmp_path / "saved/predictions.json").read_text())
    assert predictions == {e.id: reader.ask(e.question, e.context).text for e in UNSEEN}


@pytest.mark.parametrize(("rule", "options"), RULES)
def test_an_ensemble_works_wherever_a_model_does(members, tmp_path, rule, options):
    quoth.ensemble(members, rule=rule, out=tmp_path, **options)
    reader, pair = quoth.load(tmp_path), (UNSEEN[0].question, FERRY + UNSEEN[0].context)
    many = reader.candidates(*pair, top_k=20)
    assert len(many) == 20 and reader.candidates(*pair, top_k=3) == many[:3]
    assert many[0] == reader.ask(*pair, always_answer=True)
    assert all(a.end <= b.start for a, b in itertools.pairwise(sorted(many, key=lambda a: a.start)))
    result = quoth.pipeline(model=tmp_path)(*pair, top_k=2, max_answer_len=30)[0]
    assert result["answer"] == pair[1][result["start"] : result["end"]] != ""
    answers = reader.ask_many([pair, pair, ("Who?", None)])
    assert next(answers) == next(answers)
    with pytest.raises(quoth.InputError):
        next(answers)


def test_a_cascade_does_not_run_a_member_that_it_does_not_need(members, tmp_path, monkeypatch):
    quoth.ensemble(members, rule="cascade", cut_off=0.4, out=tmp_path)
    reader, read, asked = quoth.load(tmp_path), Model.read, []

    def counting(model, pairs, pool=None):
        asked.append(pairs := list(pairs))
        return read(model, pairs, pool)

    monkeypatch.setattr(Model, "read", counting)
    readings = list(reader.model.read(pairs_of(UNSEEN)))
    assert 0 < len(asked[1]) == sum(len(r.members) == 2 for r in readings) < len(asked[0])


def test_a_folder_survives_a_copy_and_stores_identical_files_once(members, tmp_path):
    own = shutil.copytree(members[0], tmp_path / "own")
    quoth.ensemble([own, members[0], "fast"], rule="vote", out=tmp_path / "made")
    first, second = (tmp_path / "made/members" / n / "vectors.safetensors" for n in "12")
    assert first.samefile(second) and not (tmp_path / "made/members/3").exists()
    assert (
        len(json.loads((tmp_path / "made/quoth.json").read_text())["members"][2]["revision"]) == 40
    )
    before = quoth.load(tmp_path / "made").ask(UNSEEN[0].question, UNSEEN[0].context)
    copy = shutil.copytree(tmp_path / "made", tmp_path / "copy")
    shutil.rmtree(tmp_path / "made")
    shutil.rmtree(own)
    assert quoth.load(copy).ask(UNSEEN[0].question, UNSEEN[0].context) == before
    shutil.rmtree(copy / "members/1")
    with pytest.raises(quoth.ModelError, match="lacks its member 'own'"):
        quoth.load(copy)


def test_an_ensemble_can_be_calibrated_nested_and_explained(members, unseen_file, tmp_path):
    quoth.ensemble(members, rule="max-pair", out=tmp_path / "pair")
    made = run(
        "ensemble",
        tmp_path / "pair",
        members[0],
        "--rule",
        "vote",
        "--weights",
        "1,3",
        "--dev",
        unseen_file,
        "--out",
        tmp_path / "vote",
    )
    assert [line.split()[0] for line in made.stdout.splitlines()[1:4]] == [
        "pair",
        members[0].name,
        "vote",
    ]
    quoth.calibrate(tmp_path / "vote", dev=unseen_file, out=tmp_path / "fitted")
    ask = (
        "ask",
        UNSEEN[0].question,
        "--text",
        UNSEEN[0].context,
        "-m",
        tmp_path / "fitted",
        "--explain",
    )
    explanation = run_json(*ask, core_only=True)["explanation"]
    best = explanation["answers"][0]
    votes = [
        member["weight"] * answer["probability"] / 4
        for member in explanation["members"]
        for answer in member["answers"]
        if answer["text"] == best["text"]
    ]
    assert best["probability"] == pytest.approx(sum(votes))
    assert "pair, weight 1\n" in run(*ask).stdout


@pytest.mark.parametrize("rule", ["vote", "max-pair"])
def test_a_search_drops_the_member_that_does_harm(tmp_path, rule):
    examples, _ = shy_and_overconfident(200)

    def member(name, knows):
        readings = [
            (reading(0.1, Oslo=0.9) if e.labels else reading(0.9, Oslo=0.1))
            if knows(n)
            else reading(0.3, Lima=0.4, Oslo=0.3)
            for n, e in enumerate(examples)
        ]
        return save_candidates(tmp_path / name, examples, readings)

    harmful = save_candidates(tmp_path / "harmful", examples, [reading(0.01, Rome=0.99)] * 200)
    files = [harmful, member("thirds", lambda n: n % 3 == 0), member("rest", lambda n: n % 3)]
    dev = write_examples(tmp_path / "dev.json", examples)
    joined = quoth.ensemble(files, rule=rule, dev=dev, search=True, out=tmp_path / "out")
    assert (joined.members, joined.scores["f1"], joined.cross_validated) == (
        ["thirds", "rest"],
        100,
        True,
    )


def test_a_search_is_scored_on_articles_that_it_did_not_see(tmp_path):
    """Each member knows one article. Fitted on the others, a search never picks the right one."""
    examples = [e for e in shy_and_overconfident(200)[0] if e.labels and e.document in ("d0", "d1")]
    files = [
        save_candidates(
            tmp_path / name,
            examples,
            [
                reading(0.1, Oslo=0.9) if e.document == name else reading(0.4, Lima=0.6)
                for e in examples
            ],
        )
        for name in ("d0", "d1")
    ]
    dev = write_examples(tmp_path / "dev.json", examples)
    joined = quoth.ensemble(files, rule="vote", dev=dev, search=True, out=tmp_path / "out")
    assert (joined.members, joined.scores["f1"]) == (["d0", "d1"], 0)


def test_a_fitted_cascade_passes_on_only_what_gains(tmp_path):
    examples = [e for e in shy_and_overconfident(400)[0] if e.labels][:100]
    first = [reading(0.01, **{"Lima" if n < 20 else "Oslo": 0.3 + n / 200}) for n in range(100)]
    files = [
        save_candidates(tmp_path / "first", examples, first),
        save_candidates(tmp_path / "second", examples, [reading(0.01, Oslo=0.9)] * 100),
    ]
    dev = write_examples(tmp_path / "dev.json", examples)
    joined = quoth.ensemble(files, rule="cascade", dev=dev, out=tmp_path / "out")
    assert 0.395 < joined.rule.cut_off <= 0.411
    assert joined.passed_on == pytest.approx(0.2, abs=0.04)


def test_candidates_of_other_questions_with_the_same_ids_are_refused(files, tmp_path):
    other = write_examples(tmp_path / "other.json", [replace(e, question="Who?") for e in UNSEEN])
    with pytest.raises(quoth.DataError, match="another question or context for 'q0'"):
        quoth.ensemble(files, rule="vote", dev=other, out=tmp_path / "out")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--rule", "vote", "--weights", "1,1,2"], "3 weights for 2 members"),
        (["--rule", "vote", "--weights", "1;1"], "1,1,2,2"),
        (["--rule", "cascade"], "--dev"),
        (["./nowhere", "--rule", "vote"], "no model './nowhere'"),
    ],
)
def test_a_bad_request_is_one_line_and_writes_nothing(members, tmp_path, arguments, cause):
    assert_refused(run("ensemble", *members, *arguments, "--out", tmp_path / "out"), cause)
    assert not list(tmp_path.iterdir())
