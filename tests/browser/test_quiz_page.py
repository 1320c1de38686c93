"""The quiz on the page, in Chromium, Firefox and WebKit."""

import json
import random

import numpy as np
import pytest

from autograd import Value, explain
from tests.support.browsers import browser, tab  # noqa: F401
from tests.support.programs import explain_named_program

# ruff: noqa: F811 (the fixtures are imported)
pytestmark = pytest.mark.slow


def submit_answer(tab, text):
    tab.press_keys(*text, "Enter")


def read_text(tab, selector):
    """Return an element's text, with a space for each line break."""
    return " ".join(tab.get_text(selector).split())


def test_by_keyboard_alone(tab):
    w, x = Value(0.75), Value(-7)
    h = w * x
    L = h**2
    tab.open_lesson(explain(L))
    tab.press_keys(*["Tab"] * 5, "Enter")
    for hidden, typed, verdict in [
        ("5.25", "−21/4", "✓ Right. Score: 1 of 1"),
        ("27.56", "27.6", "✓ Right. Score: 2 of 2"),
        ("10.5", "10.5", "✗ Wrong. That has the wrong sign. Your answer: 10.5 Score: 2 of 3"),
        ("73.5", "73,5", "✓ Right. Score: 3 of 4"),
    ]:
        assert hidden not in tab.evaluate("document.body.innerText + graph.textContent")
        submit_answer(tab, "what")
        assert ("not a number") in read_text(tab, "#verdict")
        tab.press_keys(*["Backspace"] * 4)
        submit_answer(tab, typed)
        assert read_text(tab, "#verdict") == (verdict)
        assert (hidden) in read_text(tab, "#panel")
        tab.press_keys("Enter")


def test_next_checks_what_is_typed_and_never_gives_up(tab, chain):
    tab.open_lesson(explain(chain.L))
    tab.click("#quiz")
    tab.click("#next")
    assert read_text(tab, "#verdict") == ("Type your answer, or press Give up.")
    tab.press_keys(*"0.5")
    tab.click("#next")
    assert read_text(tab, "#verdict") == ("✓ Right. Score: 1 of 1")
    tab.click("#next")
    tab.click("#give-up")
    assert read_text(tab, "#verdict") == ("Given up. Score: 1 of 2")


def test_leaving_and_starting_again(tab, chain):
    tab.open_lesson(explain(chain.y_hat, wrt=chain.w2))
    heading = "Step {} of 3"
    tab.click("#quiz")
    submit_answer(tab, "0.5")
    tab.click("#quiz")  # from an answered step, it stays
    assert (heading.format(1)) in read_text(tab, "h1")
    tab.click("#quiz")
    tab.click("#quiz")  # from an open question, it gives nothing away
    assert (heading.format(1)) in read_text(tab, "h1")
    tab.click("#quiz")
    submit_answer(tab, "1.5")
    tab.press_keys("Enter")
    submit_answer(tab, "3")
    assert ("Finished. Score: 1 of 2. To practise: the slope of a product (step 3).") in read_text(
        tab, "#verdict"
    )
    tab.click("#quiz")
    tab.click("#quiz")
    assert read_text(tab, "h1") == ("Step 1 of 3: your turn")


def test_stopping_gives_the_score_and_what_to_practise(tab, chain):
    tab.open_lesson(explain(chain.L))
    tab.click("#quiz")
    submit_answer(tab, "0.5")
    tab.press_keys("Enter")
    submit_answer(tab, "7")
    tab.press_keys("Enter")
    tab.click("#quiz")
    assert read_text(tab, "#verdict") == (
        "Stopped. Score: 1 of 2. To practise: the forward pass (step 2)."
    )


def test_a_rough_answer_is_asked_for_again_at_no_cost(tab, chain):
    tab.open_lesson(explain(chain.L))
    tab.go_to_step(2)
    tab.click("#quiz")
    submit_answer(tab, "0.1")
    assert ("too rough") in read_text(tab, "#verdict")
    submit_answer(tab, "25")
    assert read_text(tab, "#verdict") == ("✓ Right. Score: 1 of 1")


def test_a_typo_in_a_matrix_is_pointed_out_beside_what_was_typed(tab):
    tab.open_lesson(explain_named_program("arrays"))
    tab.go_to_step(6)
    tab.click("#quiz")
    for entry in ["1.46", "0", "0.366", "-1.64", "0", "-0.366"]:
        submit_answer(tab, entry)
    assert read_text(tab, "#verdict") == (
        "✗ Wrong. Check row 2, column 1 (you typed -1.64). "
        "Your answer: 1.46, 0, 0.366; -1.64, 0, -0.366 Score: 0 of 1"
    )


def test_an_open_question_marks_its_own_stored_gradient(tab, chain):
    tab.open_lesson(explain(chain.L))
    tab.go_to_step(7)  # which uses ∂L/∂ŷ
    tab.click("#quiz")
    in_use = tab.get_texts("#graph .cell.stored")
    assert "∂L/∂h = 1.5" in in_use and not any("∂L/∂ŷ" in text for text in in_use)
    assert "∂L/∂w₁ = ?" in tab.get_texts("#graph .cell")


def test_a_matrix_has_a_field_for_each_entry(tab):
    tab.open_lesson(explain_named_program("arrays"))
    tab.go_to_step(6)
    tab.click("#quiz")
    for entry in ["1.46", "0", "0.366", "-1.46", "0", "-0.366"]:
        assert tab.get_text("#verdict") == ""
        submit_answer(tab, entry)
    assert read_text(tab, "#verdict") == ("✓ Right. Score: 1 of 1")


def test_a_step_too_large_to_ask_is_shown(tab):
    tab.open_lesson(explain_named_program("digits"))
    tab.click("#quiz")
    assert ("not asked") in read_text(tab, "#verdict")
    tab.press_keys("End")
    assert read_text(tab, "h1") == ("Step 4 of 11: your turn")


# Each attempt is a new quiz of one question, through the page's own controls.
SUBMIT_ATTEMPTS = """((attempts) => attempts.map(([number, texts]) => {
    const [quiz, slider] = ["quiz", "slider"].map((id) => document.getElementById(id));
    slider.value = number - 1;
    slider.dispatchEvent(new Event("input"));
    quiz.click();
    document.querySelectorAll("#fields input").forEach((field, i) => (field.value = texts[i]));
    document.getElementById("ask").requestSubmit();
    const verdict = document.getElementById("verdict").textContent.split("\\n")[0];
    quiz.click();
    return verdict;
}))"""
UNUSUAL_TEXTS = [
    "(-0.5)",
    "- 0.5",
    "-½",
    "1½",
    "0,5",
    "1,500",
    "3 / 2",
    "1/0",
    "1e999",
    "0x1",
    "+.5",
]
UNUSUAL_TEXTS += ["0", "1", "3", "0.0", "0.00", "10", "120", "5e-1", "0e999", "1e-999"]


def generate_attempts(step, rng):
    for number in [step.answer, *(slip.answer for slip in step.slips)]:
        entries = np.ravel(number).tolist()
        for form in (".1g", ".2g", "#.3g", ".17g", ".0f", ".1f", ".2f", ".3f"):
            yield [format(x, form) for x in entries]
        yield [repr(x * rng.uniform(0.99, 1.01)) for x in entries]
        yield [f"{x:.{rng.randrange(5)}f}" for x in entries]
    if np.size(step.answer) == 1:
        yield from ([text] for text in UNUSUAL_TEXTS)


def grade_in_python(step, texts):
    try:
        mark = step.mark(texts)
    except ValueError as error:
        return str(error).replace(repr(texts[0]), f"“{texts[0]}”")
    return ("✓ " if mark.right else "" if mark.too_rough else "✗ ") + str(mark)


@pytest.mark.parametrize("tab", ["chromium"], indirect=True)
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("chain", "update=[w1, w2], lr=0.01"),
        ("logistic", ""),
        ("cross_entropy", ""),
        ("batch", "update=[w, b], lr=0.001"),
        ("arrays", 'view="layers", update=W2.ravel(), lr=0.1'),
    ],
)
def test_the_page_marks_as_python_does(tab, name, options):
    explanation, rng = explain_named_program(name, options), random.Random(0)
    attempts = [
        (step, texts) for step in explanation.steps for texts in generate_attempts(step, rng)
    ]
    numbers = {step: number for number, step in enumerate(explanation.steps, 1)}
    tab.open_lesson(explanation)
    arguments = json.dumps([(numbers[step], texts) for step, texts in attempts])
    verdicts = tab.evaluate(f"{SUBMIT_ATTEMPTS}({arguments})")
    assert verdicts == [grade_in_python(step, texts) for step, texts in attempts]
    assert "✓ Right." in verdicts and any("too rough" in verdict for verdict in verdicts)
    assert sum("Wrong. That " in verdict for verdict in verdicts) > 50
