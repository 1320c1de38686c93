"""The mistakes that `step.mark` names, and their sentences."""

import cProfile
import math
import re
from pathlib import Path

import pytest

from autograd import Value, explain
from autograd.lessons.grading import mistake_rules
from autograd.lessons.steps import EdgeStep
from nn import binary_cross_entropy, cross_entropy, softmax
from tests.support.grading import make_update_step, sigmoid


def test_the_mistakes_of_an_update():
    step = make_update_step(3, 0.25, 0.01)
    answers = ["3.000", "3.003", 2.75, 2.99875, 2.995]
    names = ["no update", "added the step", "no learning rate", "half the step", "twice the step"]
    assert [step.mark(answer).slips for answer in answers] == [(name,) for name in names]


def test_the_sentence_has_the_steps_own_numbers():
    z = Value(2)
    s = z**3
    L = 3 * s + 5 * z
    mark = explain(L).steps[-1].mark(36)
    assert (
        mark.mistake == "That is only the path through s. z also reaches L directly, which adds 5."
    )
    assert (mark.right, mark.topic) == (False, "paths that meet")


def test_several_mistakes_are_all_named_and_none_is_invented(chain):
    step = explain(chain.L).steps[5]  # 0.5 × 0.5
    assert step.mark(0.5).slips == ("local gradient alone", "stored gradient alone")
    assert step.mark(0.5).mistake.startswith("More than one slip")
    assert (step.mark(17).right, step.mark(17).mistake) == (False, "")
    assert (step.mark("1/4").right, step.mark("1/4").mistake) == (True, "")


def test_a_mistake_that_gives_the_right_answer_is_right(chain):
    step = explain(chain.L).steps[7]  # x = 1, so the stored gradient alone will do
    assert 1.5 in [mistake.answer for mistake in step.slips]
    assert step.mark(1.5) and step.mark(1.501)


def test_mistakes_in_a_loss_worked_a_number_at_a_time():
    z = [Value(2), Value(1.5), Value(-1)]
    p = softmax([2, 1.5, -1])
    _, p0, _, _, loss, dz0, *_ = explain(cross_entropy(z, 0)).steps
    assert p0.mark(2 / 2.5).slips == ("no exponentials",)
    assert p0.mark(p[1]).slips == loss.mark(-math.log(p[2])).slips == ("wrong class",)
    assert dz0.mark(p[0]).slips == ("wrong class", "no target")
    assert dz0.mark(1 - p[0]).slips == ("y − p",)

    q = sigmoid(1.5)
    *_, dz = explain(binary_cross_entropy(z[1], 0)).steps
    assert dz.mark(q - 1).slips == ("wrong class",)
    assert dz.mark(q * q * (1 - q)).slips == ("squared-error delta",)


@pytest.mark.slow
def test_a_step_tries_few_mistakes_however_long_its_sums():
    z = [Value(math.sin(i)) for i in range(60)]
    w = Value(0.3)
    L = cross_entropy([w * logit for logit in z], 0) - sum((w * x).sigmoid().log() for x in z)
    assert max(len(step.slips) for step in explain(L, view="full").steps) < 30


def test_a_weight_that_moved_too_early(chain):
    steps = explain(chain.L, [chain.w1, chain.w2], 0.1).steps
    for step, answer in [(steps[6], 1.4875), (steps[7], 1.4875), (steps[9], 0.5 - 0.14875)]:
        assert step.mark(answer).slips == ("updated too early",)


def test_a_sentence_gives_no_later_answer(chain):
    z = [Value(2), Value(1.5), Value(-1)]
    w1, w2 = Value(0.7), Value(3.1)
    h = w1 * 1.3
    y_hat = w2 * h
    for explanation in [explain(cross_entropy(z, 0)), explain((y_hat - 1) ** 2, [w1, w2], 0.1)]:
        for i, step in enumerate(explanation.steps):
            known = "".join(earlier.text for earlier in explanation.steps[: i + 1]) + step.question
            later = {f"{abs(each.answer):.4g}" for each in explanation.steps[i + 1 :]}
            said = " ".join(mistake.sentence for mistake in step.slips)
            assert [number for number in later if number in said and number not in known] == []


def test_a_written_out_activation_has_the_same_mistakes():
    z = Value(0.8)
    h = (z.exp() - (-z).exp()) / (z.exp() + (-z).exp())
    forward, _, _, backward = explain(3 * h).steps
    assert forward.mark(0.8).slips == ("no activation",)
    assert backward.mark(3).slips == ("skipped the slope",)


def test_one_thing_left_out():
    w = Value(2)
    a, b, c = 3 * w, 5 * w, w**3
    steps = explain(a + b + c).steps
    assert steps[3].mark(16).mistake == "That leaves out c = 8."


def test_mistakes_through_tanh_and_where_three_paths_meet():
    z = Value(0.6)
    h = z.tanh()
    a, b = 2 * z, z * z
    last = explain(5 * h + 3 * a + 7 * b).steps[-1]
    contributions = 5 * (1 - h.data**2), 6, 14 * 0.6
    assert last.mark(5 * (1 - 0.6**2) + 6 + 14 * 0.6).slips == ("input for output",)
    assert last.mark(contributions[0] + contributions[1]).slips == ("left out a path",)
    assert last.mark(-sum(contributions)).slips == ("wrong sign",)


def test_a_lost_sign_in_one_path_names_its_local_gradient():
    w, x, y = Value(0.5), Value(2), Value(1.5)
    r = y - w * x
    L = r**2 + 3 * w**2
    step = explain(L, wrt=w).steps[-1]
    assert step.answer == 1
    assert step.mark(5).mistake == "That has the wrong sign for the local gradient ∂r/∂w = −2."
    assert step.mark(-1).mistake == "That has the wrong sign."


def test_a_sentence_names_everything_that_is_left_out():
    w, x, b, c = Value(2), Value(3), Value(1.5), Value(4)
    z = w * x + b + c
    [step] = explain([z]).steps
    assert step.mark(6).mistake == "That leaves out b + c = 5.5."
    assert step.mark(10).mistake == "That leaves out b = 1.5."

    scaled = b * x + b  # leaving out the added b leaves the factor b
    assert explain([scaled]).steps[0].mark(4.5).mistake == "That leaves out b = 1.5."
    mean = w / 4 + x / 5
    assert explain([mean]).steps[0].mark(5).mistake == "That does not divide by 4 and 5."


def test_a_lost_exponent():
    c = Value(5)
    s = c**3
    mark = explain(7 * s).steps[-1].mark(7 * 25)
    assert mark.slips == ("lost the exponent",) and "slope of c³" in mark.mistake


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (-1.5, "That does not square ŷ − y = −3."),
        (1.5, "That uses the absolute value, not the square, of ŷ − y = −3."),
    ],
)
def test_an_error_that_is_not_squared(answer, expected):
    y_hat, y = Value(2), Value(5)
    L = 0.5 * (y_hat - y) ** 2
    assert explain(L).steps[0].mark(answer).mistake == expected


def test_the_new_loss_has_the_mistakes_of_a_forward_step(chain):
    step = explain(chain.L, [chain.w1, chain.w2], 0.01).steps[-1]
    assert step.mark(2 * step.answer).slips == ("lost a ½",)


def test_a_teacher_can_add_the_row_that_the_manual_shows(chain, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "marking.md").read_text("utf-8")
    [row] = re.findall(r"^MistakeRule\(.*?^\)", manual, re.DOTALL | re.MULTILINE)
    rules = [*mistake_rules.BACKWARD_RULES, eval(row, vars(mistake_rules))]
    monkeypatch.setitem(mistake_rules.RULES, EdgeStep, rules)
    assert explain(chain.L).steps[6].mark("1/6").mistake == (
        "That divides ∂L/∂ŷ = 0.5 by ∂ŷ/∂h = 3. The chain rule multiplies them."
    )


@pytest.mark.slow
def test_the_work_of_marking_every_class_is_linear():
    def count_calls(class_count):
        z = [Value(math.sin(i)) for i in range(class_count)]
        steps = explain(cross_entropy(z, 0)).steps
        with cProfile.Profile() as profile:
            assert all(step.mark(step.answer) for step in steps)
        return sum(entry.callcount for entry in profile.getstats())

    assert count_calls(90) < 3.2 * count_calls(30)


def test_the_mistakes_of_a_leaky_relu():
    z = Value(-2)
    h = z.leaky_relu()
    forward, _, _, backward = explain(0.4 * h).steps
    assert forward.mark(-2).slips == ("no activation",)
    assert backward.mark(0.4).slips == ("skipped the slope",)
