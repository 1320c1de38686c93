"""A scalar autograd engine that shows its working.

Read value.py, primitives.py and graph.py first: they hold all of backprop.
"""

__lazy_modules__ = ["autograd.lessons"]  # Python 3.15 then imports the lessons on first use

from .errors import UndefinedError
from .functions import dot, grad, maximum, minimum
from .gradcheck import assert_gradients_close, gradcheck
from .lessons import Explanation, Step, draw, explain, is_close_enough, parse_answer, save_paper
from .migrations import install_aliases
from .user_ops import define_op
from .value import Value

__all__ = [
    "Explanation",
    "Step",
    "UndefinedError",
    "Value",
    "assert_gradients_close",
    "define_op",
    "dot",
    "draw",
    "explain",
    "grad",
    "gradcheck",
    "is_close_enough",
    "maximum",
    "minimum",
    "parse_answer",
    "save_paper",
]

install_aliases(__name__)
