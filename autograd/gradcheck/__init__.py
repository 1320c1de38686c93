"""Compare analytical gradients with numerical ones.

api.py                 `gradcheck` and `assert_gradients_close`
inputs.py              what `wrt` may hold, the names of its items, and how `f` is called
finite_differences.py  the numerical derivative, and a bound on its error
verdicts.py            whether an analytical derivative agrees with the numerical one
backprop.py            the check of the engine's own backward pass
claims.py              the check of gradients that the user computed
hints.py               the mistake that explains a wrong gradient
report.py              the result, and how it prints
"""

from .api import assert_gradients_close, gradcheck
from .report import Report, Row

__all__ = ["Report", "Row", "assert_gradients_close", "gradcheck"]
