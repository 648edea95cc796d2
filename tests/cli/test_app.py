import os
import shlex
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

import quoth
from quoth.cli.app import COMMANDS, app
from tests.support.commands import run


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


def test_version():
    assert run("--version").stdout == f"quoth {quoth.__version__}\n"


def test_a_crash_shows_none_of_the_users_text():
    code = "import quoth.reading.setup as s, quoth.cli.app as a; s.load = None; a.main()"
    result = python(code, "ask", "Whose secret?", "--text", "A private matter.")
    assert result.returncode == 1 and "TypeError" in result.stderr
    assert "secret" not in result.stderr and "private" not in result.stderr


def test_the_command_line_loads_no_model_code_until_it_runs():
    loaded = python("import sys, quoth.cli.app; print(*sys.modules)").stdout.split()
    assert "typer" in loaded
    assert not {"numpy", "onnxruntime", "tokenizers", "torch"} & set(loaded)


def test_answering_never_loads_torch_even_where_it_is_installed(fast):
    code = "import os, sys, quoth; quoth.load().ask('Who?', 'Ada'); print(*sys.modules)"
    loaded = python(code).stdout.split()
    assert "onnxruntime" in loaded
    assert not {"torch", "transformers", "onnx"} & set(loaded)


@pytest.mark.parametrize("name", [command.__name__ for command in COMMANDS])
def test_every_help_has_examples_that_parse(name):
    _, examples = CliRunner().invoke(app, [name, "--help"]).output.split("Example", 1)
    lines = [line for line in examples.split("\n\n")[0].splitlines() if "quoth " in line]
    assert lines
    command = typer.main.get_command(app).commands[name]
    for line in lines:
        command.make_context(name, shlex.split(line.partition(">")[0])[2:])


def test_completion():
    words = {"_QUOTH_COMPLETE": "complete_bash", "COMP_WORDS": "quoth ask --rea", "COMP_CWORD": 2}
    assert run(env=words).stdout.split() == ["--read-all"]


def test_no_color(fast):
    asking = ("ask", "When did it start?", "--text", "It started in 1987.")
    shown = run(*asking, env={"FORCE_COLOR": 1, "TERM": "xterm", "NO_COLOR": 1}).stdout
    assert "\x1b" not in shown and "[1987]" in shown


@pytest.mark.parametrize(
    "arguments", [["recipes"], ["text", __file__], ["ask", "What?", __file__], ["--help"]], ids=str
)
def test_a_closed_pipe_is_silent(fast, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "quoth", *arguments]
    result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert result.stderr == b""
