"""The forms in which an answer may be given."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from autograd import explain, parse_answer
from tests.support.grading import make_step_with_answer
from tests.support.programs import explain_named_program


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *[(" 1.5 ", 1.5), ("3 / 2", 1.5), ("−0.335", -0.335), ("0,5", 0.5), (".5", 0.5)],
        *[("1e−5", 1e-5), ("(-0.5)", -0.5), ("- 0.5", -0.5), ("-½", -0.5), ("-(1/4)", -0.25)],
        *[("0,335", 0.335), ("1,5", 1.5), ("1,5003", 1.5003)],
    ],
)
def test_answers_as_people_type_them(text, number):
    assert parse_answer(text) == number


@pytest.mark.parametrize(
    "text", ["", "half", "1/0", "nan", "1e999", "1/2/3", "1½", "2²", "(2)(3)", "3 - 1", "--1"]
)
def test_unreadable_answers(text):
    with pytest.raises(ValueError, match="not a number"):
        parse_answer(text)


@pytest.mark.parametrize("text", ["1,500", "-12,345", "1,500,000", "3/1,000"])
def test_a_comma_that_may_mark_thousands_is_asked_about(text):
    with pytest.raises(ValueError, match="two ways"):
        parse_answer(text)


def test_a_matrix_is_read_in_any_natural_form():
    step = explain_named_program("arrays").steps[6]
    rows = [[1.46, 0, 0.366], [-1.46, 0, -0.366]]
    typed = ["1.46 0 .366; - 1.46 0 −.366", "(1.46,0,0.366), (-1.46,0,-0.366)", str(np.array(rows))]
    assert all(map(step.mark, [rows, np.array(rows), str(rows), *typed]))
    assert step.mark(np.transpose(rows)).slips == ("transposed",)
    assert str(step.mark("1.46 0 .366; -1.46 0 .36")) == (
        "Wrong. Check row 2, column 3 (you typed .36)."
    )
    assert (
        explain_named_program("arrays").steps[0].mark([2, 7, 8]).off
        == "Check entry 2 (you typed 7)."
    )
    with pytest.raises(ValueError, match="needs 6 numbers, row by row, but has 3"):
        step.mark("1 2 3")


@pytest.mark.parametrize("answer", [None, [[1], [2, 3]], [1, 2], [], math.nan, True, 1j, "1e999"])
def test_what_is_no_answer_is_refused(chain, answer):
    with pytest.raises(ValueError, match="number"):
        explain(chain.L).steps[0].mark(answer)


def test_any_kind_of_number_will_do():
    step = make_step_with_answer(1 / 3)
    assert all(
        map(step.mark, [np.float32(0.33), Fraction(1, 3), Decimal("0.33"), np.array([0.33])])
    )
