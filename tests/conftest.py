import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

import quoth
from quoth.data.squad_writing import write_examples
from tests.support.models import save_tiny_model
from tests.support.toy import SMALL, toy_examples, write_vectors

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Graphs are built afresh by the code under test, and never left in the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QUOTH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("QUOTH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def fast(own_cache):
    return quoth.load()


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("tiny-bert"), "bert")


@pytest.fixture(scope="session")
def squad_dir():
    if not os.environ.get("QUOTH_SQUAD_DIR"):
        pytest.skip("set QUOTH_SQUAD_DIR to run the tests on real data")
    return Path(os.environ["QUOTH_SQUAD_DIR"]).resolve()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = map(shutil.which, ("chromium", "google-chrome"))
    path = os.environ.get("QUOTH_BROWSER") or next(filter(None, found), None)
    if path is None and not os.environ.get("CI"):
        pytest.skip("install Chromium, or set QUOTH_BROWSER, to test the page")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def toy_file(tmp_path_factory):
    return write_examples(tmp_path_factory.mktemp("toy") / "toy.json", toy_examples(16))


@pytest.fixture(scope="session")
def toy_settings(tmp_path_factory):
    """Shrinks any packaged recipe to toy size."""
    folder = tmp_path_factory.mktemp("toy-inputs")
    vectors = str(write_vectors(folder / "vectors.txt"))
    still = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    encoder = save_tiny_model(folder / "encoder", "bert", answer_head=False, spread=0.02, **still)

    def settings(recipe, **changes):
        family = recipe.partition("-")[0]
        own = {"encoder": str(encoder)}
        if family != "bert":
            own = {"word_vectors": vectors, **SMALL[family]}
        return own | {"threads": 1, "device": "cpu", "mixed_precision": "off"} | changes

    return settings


@pytest.fixture(scope="session")
def trained(toy_settings, toy_file, tmp_path_factory):
    """A reader of each family, part of the way to knowing the toy task."""
    quick = {"max_steps": 40, "evaluations": 4, "batch_size": 8, "learning_rate": 0.005}
    return {
        name: quoth.train(
            name,
            train=toy_file,
            dev=toy_file,
            out=tmp_path_factory.mktemp(name),
            **toy_settings(name, **quick),
        )
        for name in ("bidaf-cpu", "bert-128")
    }
