"""Check a gradient without calculus: perturb each input, and measure the change in the output."""

from collections.abc import Callable

from .backprop import check_backprop
from .claims import check_claims
from .report import Report


def gradcheck(f: Callable[..., object], wrt: object, claimed: object = None) -> Report:
    """Compare the gradient of `f` for each input in `wrt` with central differences.

    `f` either reads the inputs itself, or takes the items of `wrt` as its arguments. The inputs
    are restored afterwards. The report is false if a gradient is wrong.

    >>> from autograd import Value
    >>> w = Value(3)
    >>> [(row.name, row.backprop, row.verdict) for row in gradcheck(lambda: w * w, [w]).rows]
    [('w', 6.0, 'ok')]
    >>> [(row.name, row.backprop) for row in gradcheck(lambda a, b: a * b, [1.0, 2.0]).rows]
    [('a', 2.0), ('b', 1.0)]

    To check gradients that you computed yourself, give one in `claimed` for each item of `wrt`.
    The items may then be NumPy arrays, or any objects with a `.data`.

    >>> import numpy as np
    >>> v = np.array([1.0, 2.0])
    >>> gradcheck(lambda: v @ v, [v], claimed=[-2 * v]).rows[0].hint
    'The claim has the wrong sign.'
    """
    if not callable(f):
        raise TypeError(
            f"gradcheck needs a function for f, not a {type(f).__name__}, "
            "as in gradcheck(lambda: w * w, [w])."
        )
    return check_backprop(f, wrt) if claimed is None else check_claims(f, wrt, claimed)


def assert_gradients_close(f: Callable[..., object], wrt: object, claimed: object = None) -> None:
    """Run `gradcheck`, and raise an AssertionError with the whole report if a gradient is wrong."""
    __tracebackhide__ = True  # pytest then ends the traceback at the user's own line
    report = gradcheck(f, wrt, claimed)
    if not report:
        raise AssertionError(str(report))
