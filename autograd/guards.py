"""Errors for common mistakes with a Value that would otherwise be silent or obscure."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from .value import Value

NEW_OP_ADVICE = (
    "Ops record their own inputs and local gradients. Write a * b, or make a new op with define_op."
)


class UnsupportedAttribute:
    """An attribute that users expect from another library. Any access raises with `advice`."""

    def __init__(self, advice: str) -> None:
        self._advice = advice

    def __get__(self, instance: object, owner: type | None = None) -> UnsupportedAttribute:
        if instance is None:
            return self
        raise AttributeError(self._advice)

    def __set__(self, instance: object, content: object) -> NoReturn:
        raise TypeError(self._advice)


MICROGRAD_BACKWARD = UnsupportedAttribute(f"A Value has no _backward closure. {NEW_OP_ADVICE}")
MICROGRAD_PREV = UnsupportedAttribute(
    "A Value lists its inputs in .inputs, and draw(v) draws its graph."
)


def check_label(label: object, extra_arguments: tuple[object, ...]) -> None:
    """Refuse micrograd's `Value(data, children, op)`, whose children would become the label."""
    if extra_arguments or (isinstance(label, Iterable) and not isinstance(label, str)):
        raise TypeError(f"A Value takes only a number and a label, which is text. {NEW_OP_ADVICE}")


def check_augmented_assignment(target: Value, symbol: str, is_operand_a_value: bool) -> None:
    """Refuse `p -= step` on a weight. It only rebinds the name p, so the model would not learn."""
    if target._op is not None:
        return
    if is_operand_a_value:  # `total = b` followed by `total += w * x` is no update
        is_update = target._is_parameter and symbol == "-"
    else:
        is_update = target._is_parameter or bool(target.grad)
    if is_update:
        raise TypeError(
            f"`p {symbol}= ...` makes a new Value and leaves the weight unchanged. "
            f"Update p.data, as in `p.data -= lr * p.grad`, or write `q = p {symbol} ...`."
        )


def refuse_conversion(value: Value) -> NoReturn:
    """Implement `float(value)` and `int(value)`."""
    raise TypeError(
        "A Value cannot become a plain number unnoticed, since its gradient would be lost. "
        "Write v.exp() or np.exp(v) for math.exp(v), keep Values in a list or an array of "
        "dtype=object, and use v.data for the number itself."
    )


def refuse_xor(value: Value, other: object) -> NoReturn:
    """Implement `value ^ other`."""
    raise TypeError("In Python, ^ is not a power. For a Value, write v ** 2.")
