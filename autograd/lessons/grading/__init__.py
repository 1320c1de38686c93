"""Grade a student's answer to a step, and name the mistake behind a wrong one.

build_answer_key(step, lesson) -> AnswerKey   answer_key.py, from the table in mistake_rules.py
grade_answer(key, answer) -> Mark             parser.py, then grader.py
export_answer_key(key) -> AnswerKeyData       export.py, for the page's script

A key allows for rounding in two ways. displayed_numbers.py works the step from the numbers that the
lesson shows, and rounding_bounds.py bounds the answer of a student who carries rounded results.
"""

from .answer_key import AnswerKey, build_answer_key
from .export import export_answer_key, export_grading_data
from .grader import Mark, grade_answer
from .messages import MESSAGES
from .mistakes import Mistake
from .page_data import AnswerKeyData, GradingData
from .parser import parse_answer
from .targets import is_close_enough

__all__ = [
    "MESSAGES",
    "AnswerKey",
    "AnswerKeyData",
    "GradingData",
    "Mark",
    "Mistake",
    "build_answer_key",
    "export_answer_key",
    "export_grading_data",
    "grade_answer",
    "is_close_enough",
    "parse_answer",
]
