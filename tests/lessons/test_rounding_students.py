"""Marks allow for rounding: a faultless student is never wrong, and a wrong step is never right."""

from collections import Counter

import numpy as np
import pytest

from autograd import explain
from nn import MLP, cross_entropy
from tests.support.grading import format_entries, get_verdict
from tests.support.rounding_students import make_rounder, work_network_lesson, work_scalar_lesson

THREE_FIGURES = "#.3g"
FOUR_FIGURES = "#.4g"
FORMAT_SPECS = [THREE_FIGURES, FOUR_FIGURES, ".3f", ".4f"]


def check_other_step_sizes(attempt, format_spec):
    """Assert that half or twice the true step, from the student's own weight, is not right."""
    [old_weight] = [slip.answer for slip in attempt.step.slips if slip.name == "no update"]
    change = attempt.step.answer - old_weight
    if np.abs(change).max() > 1e-9:
        for factor in (0.5, 2):
            texts = format_entries(attempt.old_weight + factor * change, format_spec)
            assert not attempt.step.mark(texts).right, (factor, texts, attempt.step.question)


def count_verdicts(seeds, format_spec):
    """Mark every step of two lessons per seed, and assert that none is wrong."""
    verdicts = Counter()
    for seed in seeds:
        for work_lesson in (work_scalar_lesson, work_network_lesson):
            for attempt in work_lesson(seed, format_spec):
                texts = format_entries(attempt.answer, format_spec)
                for answer in (texts, [f"{float(text):g}" for text in texts]):  # with no final 0
                    mark = attempt.step.mark(answer)
                    assert get_verdict(mark) != "wrong", (seed, answer, attempt.step.question)
                    assert not mark.mistake
                    if answer is texts:
                        verdicts[get_verdict(mark)] += 1
                if attempt.old_weight is not None:
                    check_other_step_sizes(attempt, format_spec)
    return verdicts


@pytest.mark.parametrize("format_spec", FORMAT_SPECS)
def test_a_student_who_rounds_is_never_wrong(format_spec):
    assert count_verdicts(range(3), format_spec)["right"] > 30


@pytest.mark.slow
@pytest.mark.parametrize("format_spec", FORMAT_SPECS)
def test_a_student_who_rounds_is_never_wrong_in_300_lessons(format_spec):
    verdicts = count_verdicts(range(3, 153), format_spec)
    right_fraction = verdicts["right"] / verdicts.total()
    print(f"{format_spec}: {right_fraction:.1%} of {verdicts.total()} answers are right")
    assert right_fraction >= (0.98 if format_spec == FOUR_FIGURES else 0.5)


@pytest.mark.parametrize("lr", [0.01, 0.1])
def test_an_update_from_the_numbers_in_the_picture_is_right(lr):
    round_as_displayed = make_rounder(".4g")
    for seed in range(3):
        net = MLP(2, [3, 2], "sigmoid", seed=seed)
        steps = explain(cross_entropy(net([1, -1]), 0), net.parameters(), lr, view="layers").steps
        old_weights = [np.array(net.layers[0].weights), np.array(net.layers[1].weights)]
        for step, old in zip(steps[-5:-1:2], old_weights, strict=True):
            gradient = (old - step.answer) / lr
            assert step.mark(round_as_displayed(old) - lr * round_as_displayed(gradient)).right


def test_rounded_logits_explain_delta_for_a_cross_entropy_that_is_written_out():
    net = MLP(3, [2])
    net.layers[0].weights = [[12.34, 0, 0], [11.86, 0, 0]]
    z = net([1, 2, 3])
    L = (z[0].exp() + z[1].exp()).log() - z[0]
    delta_step = next(step for step in explain(L, view="layers").steps if step.kind == "backward")
    assert delta_step.answer == pytest.approx([-0.3823, 0.3823], abs=1e-4)
    assert delta_step.mark([-0.401, 0.401]).too_rough  # from z = (12.3, 11.9)
    assert get_verdict(delta_step.mark([-0.43, 0.43])) == "wrong"
