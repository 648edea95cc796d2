import math

import pytest
import torch

from quoth.training.optimizers import MovingAverage, make_optimizer
from quoth.training.recipe import Recipe
from quoth.training.schedules import Budget, rate_factor


@pytest.mark.parametrize(
    ("schedule", "step", "progress", "factor"),
    [
        ("constant", 0, 0.9, 1),
        ("step", 0, 4.9 / 30, 1),
        ("step", 0, 10.1 / 30, 0.25),
        ("cyclic", 0, 0, 0.5),
        ("cyclic", 0, 2.5 / 30, 1.5),
        ("cyclic", 0, 8.75 / 30, 1),
        ("logarithmic", 30, 0.0003, math.log(32) / math.log(1001)),
        ("logarithmic", 999, 0.01, 1),
        ("logarithmic", 20, 0.1, 1),  # a run of 200 steps has warmed up after 20
        ("linear", 0, 0.05, 0.5),
        ("linear", 0, 0.1, 1),
        ("linear", 0, 0.55, 0.5),
    ],
)
def test_schedules(schedule, step, progress, factor):
    recipe = Recipe(name="test", schedule=schedule, epochs=30)
    assert rate_factor(recipe, step, progress) == pytest.approx(factor)


def test_the_first_limit_met_ends_a_run():
    assert Budget.of(Recipe(name="test", epochs=1.5), 7).steps == 11
    both = Budget.of(Recipe(name="test", max_steps=100, minutes=1), 7)
    assert [both.progress(*at) for at in ((50, 6), (10, 30), (10, 90))] == [0.5, 0.5, 1]


def test_the_average_forgets_the_initial_weights_in_a_short_run():
    weight = torch.nn.Parameter(torch.zeros(1))
    average = MovingAverage([weight], 0.9999)
    weight.data.fill_(1)
    for step in range(3):
        average.update(step)
    with average.applied():
        assert weight.item() == pytest.approx(1 - 1 / 10 * 2 / 11 * 3 / 12)
    assert weight.item() == 1


def test_adamw_does_not_decay_biases_and_norms():
    matrix, bias = (torch.nn.Parameter(torch.ones(shape)) for shape in ((1, 1), (1,)))
    matrix.grad, bias.grad = torch.zeros(1, 1), torch.zeros(1)
    make_optimizer(Recipe(name="test", learning_rate=1, weight_decay=0.25), [matrix, bias]).step()
    assert (matrix.item(), bias.item()) == (0.75, 1)
