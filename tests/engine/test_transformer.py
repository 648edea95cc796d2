from dataclasses import replace

import numpy as np
import pytest

import quoth
from quoth.engine import quantization
from quoth.engine.cache import read_built, write_built
from quoth.engine.transformer import Graphs
from tests.support.models import save_tiny_model

PAIR = ("Who lives at the mill?", "Ada lives at the mill, and Bo works in the town.")


def ask(folder, **options):
    return quoth.load(folder, **options).ask(*PAIR, always_answer=True)


def forbid_building(monkeypatch):
    monkeypatch.setattr(Graphs, "_build", lambda *_: pytest.fail("the graph was built again"))


def test_a_graph_is_built_once(tiny_bert, empty_cache, monkeypatch):
    first = ask(tiny_bert)
    forbid_building(monkeypatch)
    assert ask(tiny_bert) == first


@pytest.mark.parametrize(
    "damage",
    [
        lambda raw: b"",
        lambda raw: raw[: len(raw) // 2],
        lambda raw: raw[:-5000] + bytes([raw[-5000] ^ 1]) + raw[-4999:],
    ],
    ids=["empty", "cut short", "one bit"],
)
def test_a_damaged_graph_is_rebuilt(tiny_bert, empty_cache, damage):
    first = ask(tiny_bert)
    (path,) = empty_cache.glob("graphs/*")
    path.write_bytes(damage(path.read_bytes()))
    assert read_built(path) is None
    assert ask(tiny_bert) == first
    assert read_built(path) is not None


def test_new_weights_in_the_same_folder_get_a_new_graph(tmp_path, empty_cache):
    for seed in (1, 2):
        ask(save_tiny_model(tmp_path / "model", "bert", seed=seed))
    assert len(list(empty_cache.glob("graphs/*"))) == 2


def test_an_unwritable_cache_costs_only_time(tiny_bert, empty_cache):
    empty_cache.write_text("a file where the folder should be")
    with pytest.warns(quoth.QuothWarning, match="QUOTH_CACHE"):
        assert ask(tiny_bert)


def test_a_model_that_int8_spoils_runs_in_float32(tiny_bert, empty_cache, monkeypatch):
    def coarsely(weight):
        step = np.abs(weight).max(axis=0)
        return np.rint(weight / step).astype(np.int8), step

    monkeypatch.setattr(quantization, "round_weights", coarsely)
    for _ in ("built", "cached"):
        with pytest.warns(quoth.QuothWarning, match="using float32"):
            reader = quoth.load(tiny_bert)
        assert reader.precision == "float32"
        forbid_building(monkeypatch)
    assert reader.ask(*PAIR, always_answer=True) == ask(tiny_bert, precision="float32")


@pytest.mark.filterwarnings("ignore::quoth.QuothWarning")
@pytest.mark.parametrize(("exact_sign", "precision"), [(1, "int8"), (-1, "float32")])
def test_a_processor_that_computes_otherwise_is_probed_anew(
    tiny_bert, empty_cache, exact_sign, precision
):
    ask(tiny_bert)
    (path,) = empty_cache.glob("graphs/*")
    built = read_built(path)
    elsewhere = replace(
        built.probe,
        first_as_built=built.probe.first_as_built + 0.01,
        exact=[exact_sign * logits for logits in built.probe.exact],
    )
    write_built(path, replace(built, probe=elsewhere))
    assert quoth.load(tiny_bert).precision == precision
