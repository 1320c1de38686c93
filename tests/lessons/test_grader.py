"""The verdict on an answer: right, too rough or wrong."""

import gc
import io
import json
import math
import re
import sys
import weakref

import pytest

from autograd import Value, define_op, explain, is_close_enough
from autograd.lessons.grading import export_answer_key
from nn import MLP, squared_error
from tests.support.grading import (
    get_verdict,
    make_step_with_answer,
    make_update_step,
)
from tests.support.grading_cases import list_grading_cases
from tests.support.programs import PREAMBLE, run_source


@pytest.mark.parametrize("case", list_grading_cases(), ids=lambda case: case.name)
def test_the_table_that_the_page_shares(case):
    if case.verdict == "unreadable":
        with pytest.raises(ValueError, match=f"^{re.escape(case.message)}$"):
            case.step.mark(case.texts)
    else:
        mark = case.step.mark(case.texts)
        assert (get_verdict(mark), str(mark), mark.topic) == (
            case.verdict,
            case.message,
            case.topic,
        )


@pytest.mark.parametrize(
    ("truth", "answer", "expected"),
    [
        (1 / 3, 0.33, "right"),
        (1 / 3, 0.3, "too rough"),
        (1 / 3, 0, "wrong"),
        (0.003, 0.0, "too rough"),
        (0.003, 0, "wrong"),
        (2.04, 2.0, "right"),
        (2.04, 2, "wrong"),
        (12.3, 12, "right"),
        (12.3, 12.0, "right"),
        (312, 311, "wrong"),
        (1234.5, 1235.0, "right"),
        ([0.0116, 0.0003, 0], [0.012, 0.0, 0.0], "right"),
    ],
)
def test_a_python_number_has_the_digits_that_it_prints_with(truth, answer, expected):
    assert get_verdict(make_step_with_answer(truth).mark(answer)) == expected


@pytest.mark.parametrize(
    ("answer", "truth", "is_right"),
    [
        *[(0.41, 0.4076, True), (-0.33, -0.3348, True), (0, 1e-17, True), (9e-4, 8.508e-4, True)],
        *[(0.335, -0.3348, False), (0, 0.001, False), (0.4, 0.35, False)],
        *[(3, 2.975, False), (162, 163, False)],  # the old weight; a miscount
    ],
)
def test_is_close_enough(answer, truth, is_right):
    assert is_close_enough(answer, truth) == is_right


def test_a_rough_answer_accuses_no_one():
    w, z, b = Value(-0.9), Value(-0.2), Value(-1.2)
    h = z.tanh()
    step = explain(w * h + b).steps[1]
    assert step.mark("-1.02") and step.mark("-1.022")  # without tanh it is −1.02, too near to tell
    mark = step.mark("-1.0")
    assert (get_verdict(mark), mark.mistake, mark.slips) == ("right", "", ())
    mark = make_update_step(3, 0.25, 0.1).mark(3)
    assert (mark.mistake, mark.slips, mark.topic) == ("", (), "")
    assert str(mark).startswith("That is too rough to judge.")


def test_a_rounding_that_a_mistake_shares_is_too_rough():
    w, u, v, h = Value(0.5), Value(-0.8), Value(2), Value(0.1)
    for x in [1, 2]:
        h = (w * h + u * x).tanh()
    y_hat = v * h
    step = explain(0.5 * (y_hat - 1) ** 2).steps[10]
    assert step.answer == pytest.approx(0.2922, abs=1e-4)
    assert step.mark(0.29).too_rough and step.mark(0.292)
    # The slope at the output gives 0.290, and so can rounding each earlier result to 3 figures.
    assert step.mark("0.290").too_rough and not step.mark("0.290").slips


def test_a_true_zero():
    z = Value(1)
    a = z / 3
    b = z * 0.5
    L = a - b * 2 / 3
    step = explain(L).steps[-1]
    assert step.answer == 0
    assert all(map(step.mark, [0, 0.0, "0.000"])) and not step.mark(0.01)


def test_a_question_shows_the_numbers_that_its_answer_is_worked_from():
    w = Value(2)
    x = 1.23456
    assert "1.23456" in explain(w * x).steps[0].question
    assert "w = 0.5378912," in make_update_step(0.53789123, 0.12, 1e-4).question


def test_a_step_and_a_mark_print_on_a_cp1252_console(chain, monkeypatch):
    step = explain(chain.L).steps[5]
    monkeypatch.setattr(sys, "stdout", console := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    print(step, step.mark(1), sep="\n", flush=True)
    lines = console.buffer.getvalue().decode("cp1252").splitlines()
    assert lines[0].startswith("dL/dw2 = dL/dy_hat * ")
    assert lines[-1].startswith("Wrong. That adds dL/dy_hat = 0.5 and dy_hat/dw2 = 0.5.")


@pytest.mark.slow
def test_a_sum_of_500_terms():
    w = Value(0.5)
    hs = [w * (k + 1) for k in range(500)]
    steps = explain(sum(hs), view="full").steps
    assert all(step.mark(step.answer) for step in steps)
    assert steps[-1].mark(steps[-1].local).slips[0] == "one path"


def test_an_activation_that_runs_on_floats_alone():
    wave = define_op("wave", lambda m, x: math.sin(x), lambda m, out, x: [math.cos(x)])
    L = squared_error(MLP(2, [3, 2], wave, seed=0)([1, 2]), [0, 1])
    assert all(step.mark(step.answer) for step in explain(L, view="layers").steps)


def test_a_marked_lesson_can_be_freed():
    explanation = explain(Value(3) ** 2)
    assert explanation.steps[-1].mark(6).right
    lesson = weakref.ref(explanation._lesson)
    del explanation
    gc.collect()
    assert lesson() is None


@pytest.mark.parametrize(
    "loss",
    [
        "cross_entropy([w * 700, w, -w * 700], 1)",  # p is 0 in floating point
        "binary_cross_entropy(w * 600, 0)",
        "1 / (w - 1.2344)",  # rounding w makes the divisor negative or 0
        "(w - 1.2344) ** 0.5",
        "(w * 1e-160) * (w * 1e-160)",
        "w * 1.455e308",
        "define_op('f', lambda m, a, b, c: a * b + c, lambda m, _, a, b, c: [b, a, 1])(w, w, w)",
    ],
)
def test_an_answer_key_is_finite_at_the_edge_of_a_domain(loss):
    explanation = run_source(f"{PREAMBLE}w = Value(1.2345)\nL = {loss}\nresult = explain(L)")[
        "result"
    ]
    for step in explanation.steps:
        assert step.mark(step.answer).right
        json.dumps(export_answer_key(step._answer_key), allow_nan=False)


def test_a_matrix_gradient_whose_formula_is_a_constant():
    net = MLP(2, [2, 3], "tanh", seed=0)
    total = sum(net([1, 2]))
    steps = explain(total, net.parameters(), 0.1, view="layers").steps
    assert all(step.mark(step.answer).right for step in steps)
