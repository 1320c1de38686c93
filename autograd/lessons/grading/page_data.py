"""The JSON from which the page's script grades an answer.

Python computes every value, tolerance, pattern and message. The script only parses what the student
types and compares numbers, as `parser.py` and `grader.py` do.
"""

from typing import TypedDict


class ParserData(TypedDict):
    """The syntax of an answer. Each pattern means the same in Python and in JavaScript."""

    max_length: int  # of one entry
    replacements: list[tuple[str, str]]  # (pattern, replacement), applied globally and in order
    answer_pattern: str  # groups: numerator, optional denominator
    ambiguous_comma_pattern: str
    precision_pattern: str  # groups, all optional: trailing zeros, decimals, exponent


class MessageData(TypedDict):
    """The fixed messages. A name in braces is a placeholder."""

    not_a_number: str  # {text}, in quotation marks
    ambiguous_comma: str  # {text}, in quotation marks
    too_long: str  # {limit}
    right: str
    wrong: str
    too_rough: str  # the answer has too few digits
    rounded_too_early: str  # only the rounding of earlier results explains the answer
    check_entry: str  # {entry} is an item of `entry_labels`, and {text} is what was typed there
    several_mistakes: str  # precedes the sentences of two or more mistakes
    mistake_separator: str
    not_asked: str


class GradingData(TypedDict):
    """What is the same for every step."""

    parser: ParserData
    messages: MessageData
    single_digit_resolution: float  # "2" may be 2.00 without its zeros
    zero_resolution: float  # and "0" may be 0.000
    epsilon: float  # the relative error that floating-point arithmetic may cause


class TargetData(TypedDict):
    """An answer to compare with. Each inner list has one number per entry, in row-major order."""

    values: list[list[float]]  # the exact answer first, then those from rounded numbers
    tolerances: list[float]  # absolute


class DistractorData(TypedDict):
    """The answer that a known mistake gives."""

    target: TargetData
    must_be_excluded: bool  # whether a right answer needs enough digits to differ from this one
    sentence: str
    topic: str


class AnswerKeyData(TypedDict):
    """What the script needs to grade one step."""

    shape: tuple[int, int]  # rows and columns; a vector is one row
    entry_labels: list[str]  # such as "row 2, column 1"
    correct: TargetData
    # Per entry, the range of answers that the rounding of earlier results can explain.
    lower_bounds: list[float]
    upper_bounds: list[float]
    old_weights: list[float]  # per entry, the weight that an update starts from; otherwise zeros
    distractors: list[DistractorData]
    single_digit_is_exact: bool  # whether "3" means exactly 3, and not 2.5 to 3.5
    topic: str  # what to practise if the answer is wrong and matches no distractor
