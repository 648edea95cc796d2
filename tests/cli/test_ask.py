import json
import socket
from http.server import BaseHTTPRequestHandler

import pytest

from tests.support.commands import assert_refused, run, run_json
from tests.support.files import write_contracts
from tests.support.models import save_tiny_model
from tests.support.server import serving

WHEN = "When did the ferry start?"
TEXT = "It is old.\r\n🚢 The ferry started in 1987. It is blue."

pytestmark = pytest.mark.usefixtures("fast")


def test_a_cached_model_needs_no_torch_and_no_network():
    result = run("ask", WHEN, "--text", TEXT, core_only=True)
    assert (result.returncode, result.stderr) == (0, "")
    heading, sentence = result.stdout.splitlines()
    assert heading.startswith("1987  (confidence ")
    assert sentence == "  🚢 The ferry started in [1987]."


def test_a_terminal_highlights_the_answer_and_obeys_nothing_in_the_text():
    text = "The \x1b]0;x\x07 [red]ferry[/red] started in 1987."
    shown = run("ask", WHEN, "--text", text, env={"FORCE_COLOR": 1, "TERM": "xterm"}).stdout
    assert "\x1b[1;7m1987\x1b[0m" in shown
    assert "[red]ferry[/red]" in shown and "\x1b]" not in shown and "\x07" not in shown


def test_stdin_keeps_its_line_endings():
    answer = run_json("ask", WHEN, stdin=TEXT.encode())
    assert TEXT[answer["start"] : answer["end"]] == answer["text"] == "1987"


def test_the_file_with_the_answer_is_named(tmp_path):
    for name, text in {"a": "Apples keep well.", "b": TEXT, "c": ""}.items():
        (tmp_path / name).write_bytes(text.encode("utf-16"))
    answer = run_json("ask", WHEN, *sorted(tmp_path.iterdir()), "--top-k", 3)
    assert (answer["text"], answer["file"]) == ("1987", str(tmp_path / "b"))
    assert len(answer["candidates"]) == 3


def test_no_answer_is_a_result():
    question = ("ask", "Who painted the lighthouse?", "--text", TEXT)
    result = run(*question)
    assert result.returncode == 0 and result.stdout.startswith("No answer")
    assert run_json(*question, "--always-answer")["text"]
    assert run_json(*question, "--threshold", 1)["text"]


def test_a_long_question_gets_a_note():
    result = run("ask", WHEN + " Well?" * 99, "--text", TEXT)
    assert result.stderr == "note: a long question was cut to its first 64 tokens\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" ", "--text", TEXT], "question is blank"),
        ([WHEN, "--text", ""], "context is blank"),
        ([WHEN], "stdin: it is empty"),
        ([WHEN, "--text", "a\udcff"], "lone surrogate"),
        ([WHEN, "nowhere.txt"], "nowhere.txt"),
        ([WHEN, "--text", TEXT, "--window", 64, "--overlap", 64], "does not fit"),
        ([WHEN, "--text", TEXT, "--model", "./nowhere"], "no model"),
    ],
    ids=range(7),
)
def test_bad_input_is_one_line(arguments, cause):
    assert_refused(run("ask", *arguments), cause)


def test_a_missing_extra_is_named(tmp_path):
    model = save_tiny_model(tmp_path, "albert")
    assert_refused(run("ask", WHEN, "--text", TEXT, "-m", model, core_only=True), "'train' extra")


def ask_hub(url, home):
    environment = {"HF_ENDPOINT": url, "HF_HOME": home, "HF_HUB_OFFLINE": 0}
    return run("ask", WHEN, "--text", TEXT, "--model", "some/model", env=environment)


@pytest.mark.parametrize(("status", "cause"), [(404, "no model"), (200, "only pickled")])
def test_hub_models_that_cannot_be_used(tmp_path, status, cause):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            about = {"id": "some/model", "siblings": [{"rfilename": "pytorch_model.bin"}]}
            self.wfile.write(json.dumps(about).encode())

    with serving(Hub) as url:
        assert_refused(ask_hub(url, tmp_path), cause, "some/model")


def test_an_unreachable_hub(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = ask_hub(f"http://127.0.0.1:{deaf.getsockname()[1]}", tmp_path)
    assert_refused(result, "cannot download", "quoth fetch")


def test_a_fetched_folder_needs_nothing_else(tmp_path):
    assert run("fetch", "fast", "--out", tmp_path / "out").returncode == 0
    folder = (tmp_path / "out").rename(tmp_path / "moved")
    before = sorted(folder.rglob("*"))
    assert not any(path.is_symlink() for path in before)
    nowhere = dict.fromkeys(("HOME", "HF_HOME", "QUOTH_CACHE", "TMPDIR"), "/dev/null/x")
    result = run("ask", WHEN, "--text", TEXT, "-m", folder, env=nowhere, core_only=True)
    assert result.stdout.startswith("1987") and result.stderr == ""
    assert sorted(folder.rglob("*")) == before
    assert_refused(run("fetch", "fast", "--out", folder), "already exists")


def test_a_folder_with_unreadable_files(tmp_path):
    folder = write_contracts(tmp_path / "in")
    result = run("ask", "What is the rent of Bo Lund?", folder, core_only=True)
    assert result.returncode == 0 and f"{folder / 'b.pdf'}, page 2)" in result.stdout
    assert "e.pdf: it is encrypted" in result.stderr and "f.pdf, page 1" in result.stderr
    nothing = run("ask", "Who painted the lighthouse?", folder).stdout
    assert nothing.startswith("No answer in the text that could be read.")
    assert_refused(run("ask", WHEN, folder / "f.pdf"), "f.pdf", "scan")


def test_offsets_refer_to_what_quoth_text_prints(tmp_path):
    file = write_contracts(tmp_path / "in") / "b.pdf"
    answer = run_json("ask", "Who is the tenant?", file)
    assert run("text", file).stdout[answer["start"] : answer["end"]] == "Bo Lund"


def test_many_questions(tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    (tmp_path / "questions.txt").write_text(f"{WHEN}\n\nWho painted the lighthouse?\n", "utf-8-sig")
    asking = ("ask", "--questions", tmp_path / "questions.txt", tmp_path)
    answers = run_json(*asking)
    assert [(a["question"][:4], a["text"]) for a in answers] == [("When", "1987"), ("Who ", "")]
    assert run(*asking, "--out", tmp_path / "out.csv").returncode == 0
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[1].startswith(f"{WHEN},1987,")
