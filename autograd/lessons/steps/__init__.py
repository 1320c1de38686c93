"""The steps of a lesson, generated from its graph and gradients.

The records are in records.py, index.py and lesson.py. forward.py, backward.py and updates.py each
generate one pass, with the remarks of notes.py and branching.py. questions.py puts a step as a
question, and chain_rule.py writes a gradient out in full.
"""

from .backward import generate_backward_steps
from .branching import suggest_lost_relu
from .chain_rule import MAX_PATH_COUNT, expand_chain_rule
from .forward import generate_forward_steps
from .index import StepIndex, index_steps
from .lesson import Lesson
from .questions import choose_question_digits, find_stated_symbols, format_question, is_askable
from .records import (
    EdgeStep,
    ForwardStep,
    Label,
    LabelRole,
    LessonStep,
    MatrixStep,
    StepKind,
    SummaryStep,
    UpdateStep,
)
from .targets import GradientTargets, find_gradient_targets
from .updates import generate_update_steps

__all__ = [
    "MAX_PATH_COUNT",
    "EdgeStep",
    "ForwardStep",
    "GradientTargets",
    "Label",
    "LabelRole",
    "Lesson",
    "LessonStep",
    "MatrixStep",
    "StepIndex",
    "StepKind",
    "SummaryStep",
    "UpdateStep",
    "choose_question_digits",
    "expand_chain_rule",
    "find_gradient_targets",
    "find_stated_symbols",
    "format_question",
    "generate_backward_steps",
    "generate_forward_steps",
    "generate_update_steps",
    "index_steps",
    "is_askable",
    "suggest_lost_relu",
]
