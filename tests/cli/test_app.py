import subprocess
import sys

import quoth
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
