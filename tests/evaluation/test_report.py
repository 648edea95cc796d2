import json

import pytest
from playwright.sync_api import expect

from quoth.data.example import Example, Label
from quoth.data.squad_writing import write_examples
from quoth.evaluation.fitting import cross_validated, fit
from quoth.evaluation.reliability import score_answers
from quoth.reading.deciding import RAW
from quoth.reading.rules import Rule
from tests.support.commands import assert_refused, run, run_json
from tests.support.readings import reading, save_candidates, shy_and_overconfident

HTML = '</script><img src=x onerror="window.ran=1"><b>'
CONTEXT = f"🎉🎉 {HTML} The secret port is Old Oslo, not Lima."
GOLD = (
    Label("Old Oslo", CONTEXT.index("Old") + 2),
)  # as a tool that counts UTF-16 units writes it
EXAMPLES = [
    Example("right", "Where is it?", CONTEXT, (Label("Oslo", CONTEXT.index("Oslo")),)),
    Example("boundary", f"In which {HTML} port?", CONTEXT, GOLD),
    Example("place", "Where, then?", CONTEXT, GOLD),
    Example("shy", "Name the port.", CONTEXT, GOLD),
    Example("false", "Whose port is it?", CONTEXT, ()),
]
SAID = ["Oslo", "Oslo", "Lima", "", "Lima"]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    sure = [
        reading(0.1, CONTEXT, **{t: 0.8}) if t else reading(0.8, CONTEXT, Oslo=0.1) for t in SAID
    ]
    combined = [Rule("max-pair").combine([own, reading(0.1, CONTEXT, Oslo=0.3)]) for own in sure]
    pair = save_candidates(folder / "<i>$pair$.jsonl", EXAMPLES, combined, members=("sure", HTML))
    (folder / "plain.json").write_text(
        json.dumps({"right": "Oslo", "boundary": "Old Oslo", "false": ""})
    )
    return write_examples(folder / "data.json", EXAMPLES), pair, folder / "plain.json"


def open_report(browser, path, *arguments):
    result = run("report", *arguments, "--out", path)
    assert result.returncode == 0, result.stderr
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on("request", lambda r: r.url.startswith(("data:", path.as_uri())) or faults.append(r.url))
    page.goto(path.as_uri())
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    return page, faults


def test_figures_worked_out_by_hand(inputs):
    figures = run_json("report", *inputs, core_only=True)
    pair, plain = figures["runs"]
    assert figures["always_abstain"]["f1"]["value"] == 20
    values = {name: score["value"] for name, score in pair["scores"].items()}
    assert values == pytest.approx({"exact": 20, "f1": 100 * (1 + 2 / 3) / 5, "AvNA": 60})
    assert list(pair["errors"].values()) == [1, 1, 1, 1, 0] and plain["errors"]["missing"] == 2
    assert pair["confusion"] == {
        "answerable": {"answered": 3, "abstained": 1},
        "unanswerable": {"answered": 1, "abstained": 0},
    }
    by_word = {
        word: (own["total"], own["exact"]) for word, own in pair["slices"]["question_word"].items()
    }
    assert by_word == {"who": (1, 0), "where": (2, 50), "which": (1, 0), "other": (1, 0)}
    assert pair["confidence"]["ece"] == pytest.approx(0.6) and plain["confidence"] is None
    assert pair["member_disagreement"][0]["percent"] == 60
    assert figures["differences"][0]["exact"]["value"] == 40


def test_intervals_have_the_right_width_and_differences_are_paired(tmp_path):
    examples, readings = shy_and_overconfident(1500)
    data = write_examples(tmp_path / "data.json", examples)
    figures = run_json(
        "report", data, *(save_candidates(tmp_path / n, examples, readings) for n in "ab")
    )
    exact = figures["runs"][0]["scores"]["exact"]
    standard_error = (exact["value"] * (100 - exact["value"]) / 1500) ** 0.5
    assert exact["high"] - exact["low"] == pytest.approx(2 * 1.96 * standard_error, rel=0.12)
    assert figures["differences"][0]["exact"] == {"value": 0, "low": 0, "high": 0}


def test_a_model_is_not_scored_on_what_it_was_fitted_on(tmp_path):
    examples, readings = shy_and_overconfident(200)
    examples, readings = zip(
        *sorted(zip(examples, readings, strict=True), key=lambda p: p[0].document), strict=True
    )
    saved = save_candidates(tmp_path / "fitted", examples, readings, fit(examples, readings, RAW))
    (figures,) = run_json("report", write_examples(tmp_path / "data.json", examples), saved)["runs"]
    wanted = score_answers(examples, cross_validated(examples, readings, RAW))
    assert figures["cross_validated"] and figures["confidence"]["ece"] == pytest.approx(
        wanted["ece"]
    )


def test_the_page_marks_spans_searches_and_keeps_text_as_text(browser, inputs, tmp_path):
    page, faults = open_report(browser, tmp_path / "report.html", *inputs)
    errors = page.locator("#list li")
    expect(errors).to_have_count(4)
    page.get_by_label("Kind").select_option("boundary")
    expect(errors.locator("h3")).to_have_text([f"In which {HTML} port?"])
    assert errors.locator(".context").text_content() == CONTEXT
    assert "".join(errors.locator("mark.gold").all_text_contents()) == "Old Oslo"
    assert errors.locator("mark.said").all_text_contents() == ["Oslo"]
    assert errors.locator(".member").all_text_contents() == ["sureOslo0.800", f"{HTML}Oslo0.300"]
    page.get_by_label("Kind").select_option("")
    page.get_by_label("Search").fill("WHOSE")
    expect(errors).to_have_count(1)
    page.get_by_label("Run").select_option("plain")
    expect(page.get_by_role("status")).to_have_text("0 errors.")
    assert page.locator("b, i").count() == 0 and page.evaluate("window.ran") is None
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert faults == []


def test_a_training_folder_brings_its_loss_curves(browser, trained, toy_file, tmp_path):
    page, faults = open_report(browser, tmp_path / "r.html", toy_file, trained["bidaf-cpu"].folder)
    expect(page.locator("#training img")).to_be_visible()
    assert faults == []


def test_no_text_leaves_out_every_question_context_and_id(inputs, tmp_path):
    result = run("report", *inputs, "--no-text", "--json", "--out", tmp_path / "report.html")
    written = result.stdout + (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Always abstain" in written
    assert not [word for word in ("secret", "Oslo", "Whose", '"shy"') if word in written]


def test_the_wrong_files_are_named(inputs, tmp_path):
    (tmp_path / "other.json").write_text('{"someone-elses-id": ""}')
    assert_refused(run("report", inputs[0], tmp_path / "other.json", "--json"), "none of these")
    assert_refused(run("report", *inputs, "--out", inputs[2]), "overwrite")
