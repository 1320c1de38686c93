"""The table of answers and verdicts that both `step.mark` and the page's script must reproduce."""

from functools import cache
from typing import NamedTuple

from autograd import Step, Value, explain
from autograd.lessons.grading import export_answer_key
from tests.support.grading import make_step_with_answer, make_update_step
from tests.support.programs import explain_named_program

TOO_ROUGH = "That is too rough to judge. Give more digits, even if they are zeros."
ROUNDED_TOO_EARLY = (
    "That is too rough to judge. Work from the numbers in the question, and round only at the end."
)
NOT_A_NUMBER = "is not a number. Type one such as 0.8, 4/5 or -12."
AMBIGUOUS_COMMA = (
    "could be read in two ways. Type a point before decimals, and nothing between thousands."
)
TOO_LONG = "That is too long. A number may have up to 200 characters."
FORWARD = "the forward pass"
BACKWARD = "the chain rule"
UPDATE = "the update"


class GradingCase(NamedTuple):
    name: str
    step: Step
    texts: list[str]  # one per entry
    verdict: str  # "right", "too rough", "wrong" or "unreadable"
    message: str
    topic: str

    @property
    def key(self):
        return export_answer_key(self.step._answer_key)


# Each of these returns rows of (answer, verdict, message, topic). "|" separates entries.


def expect_right(*answers):
    return [(answer, "right", "Right.", "") for answer in answers]


def expect_too_rough(*answers, reason=TOO_ROUGH, feedback=""):
    return [(answer, "too rough", f"{reason} {feedback}".strip(), "") for answer in answers]


def expect_wrong(*answers, feedback="", topic=FORWARD):
    return [(answer, "wrong", f"Wrong. {feedback}".strip(), topic) for answer in answers]


def expect_unreadable(*answers, reason):
    return [(answer, "unreadable", f"{answer!r} {reason}", "") for answer in answers]


def make_cases(name, step, *row_groups):
    return [
        GradingCase(f"{name}: {answer[:40]}", step, answer.split("|"), verdict, message, topic)
        for rows in row_groups
        for answer, verdict, message, topic in rows
    ]


def list_syntax_cases():
    return make_cases(
        "syntax",
        make_step_with_answer(0.5),
        expect_right("0.5", ".5", "+.5", "0,5", "1 / 2", "½", "(0.5)", "5e-1", "5E−1", "-1/-2"),
        expect_wrong("- 0.5", "-½", "-(1/2)", feedback="That has the wrong sign.", topic="signs"),
        expect_wrong("0,335", "1,5003", "1e-999"),
        expect_unreadable(
            *("half", "1/0", "nan", "1e999", "1/2/3", "1½", "2²", "(2)(3)", "3 - 1", "--1", "0x1"),
            reason=NOT_A_NUMBER,
        ),
        expect_unreadable("1,500", "-12,345", "1,500,000", "3/1,000", reason=AMBIGUOUS_COMMA),
        expect_unreadable("2,975", reason=AMBIGUOUS_COMMA),
        expect_right("0.5" + "0" * 197),
        [(text, "unreadable", TOO_LONG, "") for text in ("0.5" + "0" * 198, "1" * 20_000)],
    )


def list_scalar_cases():
    table = [  # the true value, then right, too rough and wrong answers
        (1 / 3, ["0.33", "0.333", "0.332", "1/3"], ["0.3"], ["0.30", "0.34", "0"]),
        (0.125, ["0.12", "0.13", "1/8", "1.3e-1"], ["0.1", "1e-1"], ["0.120", "0.14"]),
        (0.003, ["0.003", "3e-3"], ["0.00", "0.0"], ["0", "0.000", "0.004"]),
        (2.04, ["2.0", "2,04"], [], ["2", "2.00", "2.1"]),
        (12.3, ["12"], ["1e1"], ["10", "12.0", "13"]),
        (312, ["312", "312.0"], ["310"], ["311", "313", "300"]),  # a count
        (1234.5, ["1230", "1234", "1235"], ["1200"], ["1000", "1250"]),
        (2_000_000, ["2000000", "2e6"], [], ["2000001", "1999999"]),
        (3.21e-14, ["3.2e-14"], [], ["6.4e-14"]),
    ]
    return [
        case
        for truth, right, too_rough, wrong in table
        for case in make_cases(
            f"{truth:g}",
            make_step_with_answer(truth),
            expect_right(*right),
            expect_too_rough(*too_rough),
            expect_wrong(*wrong),
        )
    ]


def list_vector_cases():
    table = [
        ([-0.097608, 0.537902, 0.131826], expect_right("−0.098|0.538|0.132")),
        (
            [-0.097608, 0.537902, 0.131826],
            expect_too_rough("−0.1|0.5|0.1", feedback="Check entry 2 (you typed 0.5)."),
        ),
        ([100, 0.1], expect_right("100|0.1", "100.3|0.102")),
        ([100, 0.1], expect_wrong("100|-0.1", feedback="Check entry 2 (you typed -0.1).")),
        ([0.0116, 0, 0.00254], expect_right("0.012|0|0.003")),
        ([0.0116, 0.0003, 0], expect_right("0.012|0|0", "0.012|0.0|0.0")),
        ([0.0116, 0.004], expect_wrong("0.012|0", feedback="Check entry 2 (you typed 0).")),
        ([1.5, 0.366], expect_wrong("1.5|0.32", feedback="Check entry 2 (you typed 0.32).")),
        ([2, 0.4], expect_wrong("2|0", feedback="Check entry 2 (you typed 0).")),
    ]
    return [
        case
        for truth, rows in table
        for case in make_cases(str(truth), make_step_with_answer(truth), rows)
    ]


def list_matrix_cases():
    transposed = "Check for a transpose. W has a row for each neuron; going back, use Wᵀ."
    return make_cases(
        "matrix",
        explain_named_program("arrays").steps[6],
        expect_right("1.46|0|0.366|-1.46|0|-0.366"),
        expect_wrong(
            "1.46|0|.366|-1.46|0|.36",
            feedback="Check row 2, column 3 (you typed .36).",
            topic=BACKWARD,
        ),
        expect_wrong("1.46|-1.46|0|0|0.366|-0.366", feedback=transposed, topic=BACKWARD),
    )


def list_update_cases():
    def expect_mistake(answer, feedback=""):
        return expect_wrong(answer, feedback=feedback, topic=UPDATE)

    subtract = "Subtract it, to move against the gradient."
    return [
        *make_cases(
            "3 - 0.1 * 0.25",
            make_update_step(3, 0.25, 0.1),
            expect_right("2.975", "2.97", "2.98"),
            expect_too_rough("3", "3.0"),
            expect_mistake("2.9875", "That halves η·∂L/∂w = 0.025."),
            expect_mistake("2.961"),
            expect_mistake("3.00", "That is w = 3, as it was."),
        ),
        *make_cases(
            "0.5 - 0.1 * 0.03",
            make_update_step(0.5, 0.03, 0.1),
            expect_right("0.497"),
            expect_too_rough("0.5", "0.50"),
            expect_mistake("0.494", "That doubles η·∂L/∂w = 0.003."),
            expect_mistake("0.496"),
            expect_mistake("0.500", "That is w = 0.5, as it was."),
        ),
        *make_cases(
            "0.5 - 0.1 * 0.06",
            make_update_step(0.5, 0.06, 0.1),
            expect_right("0.494"),
            expect_too_rough("0.49"),  # twice the step rounds to 0.49 too
            expect_mistake("0.488", "That doubles η·∂L/∂w = 0.006."),
        ),
        *make_cases(
            "3 - 0.01 * 0.25",
            make_update_step(3, 0.25, 0.01),
            expect_right("2.9975", "2.997", "2.998"),
            expect_too_rough("3.00"),
            expect_mistake("2.9995"),
            expect_mistake("3.001"),
            expect_mistake("3.01"),
        ),
        *make_cases(
            "3 - 1e-4 * 0.25",
            make_update_step(3, 0.25, 1e-4),
            expect_right("2.999975", "2.99998"),
            expect_too_rough("3.0000"),
            expect_mistake("3.000025", f"That adds η·∂L/∂w = 2.5e−5. {subtract}"),
            expect_mistake("3.00000", "That is w = 3, as it was."),
        ),
        *make_cases(
            "1.066 - 0.01 * 1.209",
            make_update_step(1.066, 1.209, 0.01),
            expect_right("1.054"),
            expect_too_rough("1.05"),  # twice the step from 1.07 rounds to 1.05 too
        ),
        *make_cases(
            "0.58104 - 0.01 * 0.09134",
            make_update_step(0.58104, 0.09134, 0.01),
            expect_right("0.5801266", "0.5800866", "0.58009"),  # a picture shows w as 0.581
        ),
        *make_cases(
            "0.53789 - 0.1 * 0",
            make_update_step(0.53789, 0, 0.1),
            expect_right("0.54", "0.538", "0.53789"),
            expect_too_rough("0.5"),
            expect_mistake("0.5371"),
        ),
    ]


def list_backward_cases():
    z = Value(2)
    s = z**3
    L = 3 * s + 5 * z
    one_path = "That is only the path through s. z also reaches L directly, which adds 5."
    w = Value(4)
    h = 0.25 * w
    loss = 0.25 * h
    two_mistakes = (
        "More than one slip gives that answer. "
        "That uses the local gradient alone, ∂h/∂w = 0.25. Multiply it by ∂loss/∂h = 0.25. Or: "
        "That uses the stored gradient alone, ∂loss/∂h = 0.25. Multiply it by ∂h/∂w = 0.25."
    )
    return [
        *make_cases(
            "two paths",
            explain(L).steps[-1],
            expect_right("41"),
            expect_wrong("36", feedback=one_path, topic="paths that meet"),
            expect_wrong("40", topic=BACKWARD),
        ),
        *make_cases(
            "equal factors",
            explain(loss).steps[-1],
            expect_wrong("0.25", feedback=two_mistakes, topic=BACKWARD),
        ),
    ]


def list_carried_rounding_cases():
    z = Value(1.5)
    h = z.sigmoid()
    L = (h - 1) ** 2
    a = Value(0.1004)
    b = a * 1
    difference = b - 0.1
    x = Value(1.0022)
    y = 3 * x
    shifted = y - 1.01  # 1.9966, or 1.99 from x = 1.00
    scaled = 5 * shifted - 8  # 1.983, or 2 from shifted = 2.00
    return [
        *make_cases(
            "(0.81757 - 1)²",
            explain(L).steps[1],
            expect_right("0.0333", "0.03328"),
            expect_too_rough("0.0331", reason=ROUNDED_TOO_EARLY),  # (0.818 − 1)²
            expect_wrong("0.0328", "0.0338"),
        ),
        *make_cases(
            "0.1004 - 0.1",
            explain([difference]).steps[-1],
            expect_right("0.0004"),
            expect_too_rough("0", reason=ROUNDED_TOO_EARLY),
            expect_wrong("0.0008"),
        ),
        *make_cases(
            "5 * 1.9966 - 8",
            explain([scaled]).steps[-1],
            expect_right("1.98"),
            expect_too_rough("2", "1.95", reason=ROUNDED_TOO_EARLY),
            expect_wrong("1.90"),
        ),
    ]


@cache
def list_grading_cases():
    return [
        *list_syntax_cases(),
        *list_scalar_cases(),
        *list_vector_cases(),
        *list_matrix_cases(),
        *list_update_cases(),
        *list_backward_cases(),
        *list_carried_rounding_cases(),
    ]
