"""The quiz in a terminal."""

import io
import re
import sys

import numpy as np
import pytest

from autograd import explain
from tests.support.programs import explain_named_program


@pytest.fixture
def run_quiz(monkeypatch, capsys):
    def run_quiz(explanation, *lines):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        explanation.play(quiz=True)
        return capsys.readouterr().out

    return run_quiz


def format_matrix(answer):
    return "; ".join(" ".join(f"{x:#.4g}" for x in row) for row in np.atleast_2d(answer))


def test_a_quiz_marks_explains_and_sums_up(run_quiz, chain):
    output = run_quiz(explain(chain.L), 0.5, "six", "3/2", 0.13, -0.5, "-½", "", "s", 7, "q")
    assert re.findall(r"Right|Wrong|Given up|not a number|Type your answer", output) == [
        *("Right", "not a number", "Right", "Right", "Wrong", "Right"),
        *("Type your answer", "Given up", "Wrong"),
    ]
    assert "Wrong. That has ŷ − y the wrong way round." in output
    assert "0.125" not in output.partition("3. L = ½(ŷ − y)² = ?")[0]
    assert "Score: 4 of 7\nTo practise: signs (step 4); the chain rule (steps 6, 7).\n" in output


def test_a_rough_answer_is_asked_for_again_at_no_cost(run_quiz, chain):
    output = run_quiz(explain(chain.L), 0.5, 1.5, 0.1, 0.125, "q")
    assert re.findall(r"Right|Wrong|too rough", output) == ["Right", "Right", "too rough", "Right"]
    assert "0.125" not in output.partition("too rough")[0]
    assert output.endswith("Score: 3 of 3\n")


def test_a_quiz_takes_vectors_and_matrices(run_quiz):
    explanation = explain_named_program("arrays")
    answers = [format_matrix(step.answer) for step in explanation.steps]
    output = run_quiz(explanation, "2 -0.5", "2, -1, 1", *answers[1:])
    assert "needs 3 numbers" in output
    assert "Wrong. That leaves out b⁽¹⁾ = (0, 0.5, −0.5)." in output
    assert "Score: 10 of 11" in output


@pytest.mark.parametrize(
    ("name", "options", "asked_count"),
    [("digits", "", 4), ("classifier", "", 9), ("chain", "update=[w1], lr=0.1, iterations=5", 11)],
)
def test_what_cannot_be_worked_from_the_question_is_not_asked(run_quiz, name, options, asked_count):
    explanation = explain_named_program(name, options)
    output = run_quiz(explanation, *"s" * 20)
    assert f"Score: 0 of {asked_count}\n" in output
    assert output.count("not asked") == len(explanation.steps) - asked_count > 0
