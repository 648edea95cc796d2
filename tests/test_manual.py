import re
import shlex
import shutil
from pathlib import Path

import pytest

from quoth.data.columns import NAMES
from quoth.training.recipe import Recipe
from tests.support.commands import run
from tests.support.served import served

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture
def checkout(fast, tmp_path, monkeypatch):
    """The examples, and labels under the names that the README makes up."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name in ("my-labels.csv", "more-labels.csv", "test.csv"):
        shutil.copy(ROOT / "examples/labels.csv", tmp_path / name)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", ["README.md", "docs/asking.md", "docs/documents.md", "docs/migration.md"]
)
def test_python_examples_run(checkout, page):
    (code,) = blocks(page, "python")
    assert "assert " in code
    exec(code, {})


def test_the_readme_shows_what_is_printed(checkout):
    def without_confidence(text):  # its last digit differs between processors
        return re.sub(r"\d+%", "", text)

    (console,) = blocks("README.md", "console")
    command, shown = console.split("\n", 1)
    assert without_confidence(run(*shlex.split(command)[2:]).stdout) == without_confidence(shown)


def test_the_readmes_commands_run(checkout):
    lines = [line for block in blocks("README.md", "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("quoth")]
    assert len(commands) > 5
    for name, *arguments in commands:
        if name == "serve":
            with served(*arguments) as server:
                (code,) = blocks("docs/serving.md", "python")
                exec(code.replace("http://127.0.0.1:8000", server.url), {})
        else:
            result = run(name, *arguments)
            assert result.returncode == 0, result.stderr


def test_every_column_name_is_described():
    manual = (ROOT / "docs/data.md").read_text("utf-8")
    names = {name for tiers in NAMES.values() for name in " ".join(tiers).split()}
    assert [name for name in names if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.is_file(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_training_setting_is_described():
    manual = (ROOT / "docs/training.md").read_text("utf-8")
    settings = set(Recipe.model_fields) - {"name", "description", "published", "network"}
    assert [name for name in settings if f"`{name}`" not in manual] == []
