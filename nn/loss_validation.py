"""Validate the arguments of softmax and the losses, and convert them to the rules' vectors."""

from collections.abc import Sequence
from functools import partial
from typing import cast

from autograd import Value
from autograd.extend import Scalar, as_float

from .logits import are_from_softmax
from .validation import Scalars, read_scalars
from .vectorize import derive_from_targets

type VectorPair = tuple[Sequence[Scalar], Sequence[Scalar]]  # the outputs and the targets

DISTRIBUTION_TOLERANCE = 1e-6  # how far from 1 a target's probabilities may sum
_MULTI_LABEL_ADVICE = (
    "If several labels can be true at once, add up a binary loss for each: "
    "sum(binary_cross_entropy(z, y) for z, y in zip(logits, targets))."
)


def read_softmax_logits(logits: Scalars) -> list[Scalar]:
    """Return one or more logits, each as a Value or a float."""
    zs = [z if isinstance(z, Value) else as_float(z) for z in read_scalars(logits, "logits")]
    if not zs:
        raise ValueError("softmax needs at least one logit, but logits is empty.")
    return zs


def read_squared_error_arguments(outputs: Scalars, targets: Scalars) -> VectorPair:
    """Return the outputs and the targets as equally long lists."""
    y_hats = read_scalars(outputs, "outputs")
    ys = read_scalars(targets, "targets")
    if len(y_hats) != len(ys) or not ys:
        raise ValueError(
            f"squared_error needs one target per output, but got {len(y_hats)} outputs and "
            f"{len(ys)} targets. For a class index, use cross_entropy."
        )
    return y_hats, ys


def read_binary_cross_entropy_arguments(logit: Scalars, target: Scalars) -> VectorPair:
    """Return the logit and the target, each in a list of one."""
    zs = read_scalars(logit, "logit")
    ys = read_scalars(target, "target")
    if len(zs) != 1 or len(ys) != 1:
        raise ValueError(
            f"binary_cross_entropy takes one logit and one target, not {len(zs)} and {len(ys)}. "
            f"For one class out of several, use cross_entropy. {_MULTI_LABEL_ADVICE}"
        )
    if isinstance(zs[0], Value) and zs[0].op == "sigmoid":
        raise ValueError(
            "binary_cross_entropy applies sigmoid itself, and this Value already came from "
            "sigmoid. Applied twice, it makes the loss stall. Pass the raw logit: give the last "
            'neuron the "identity" activation.'
        )
    derive_from_targets(_validate_probability, ys)
    return zs, ys


def read_cross_entropy_arguments(logits: Scalars, target: Scalars) -> VectorPair:
    """Return the logits, and the target as a probability for each class."""
    zs = read_scalars(logits, "logits")
    class_count = len(zs)
    if class_count < 2:
        raise ValueError(
            f"cross_entropy needs a logit for each of 2 or more classes, but got {class_count}. "
            "For one output, use binary_cross_entropy (yes or no) or squared_error (a quantity)."
        )
    if are_from_softmax(zs):
        raise ValueError(
            "cross_entropy applies softmax itself, and these numbers already came from softmax. "
            "Applied twice, it squeezes the logits into [0, 1], so the loss stalls far above 0. "
            "Pass the raw logits: cross_entropy(z, y), not cross_entropy(softmax(z), y)."
        )
    ys = read_scalars(target, "target")
    if len(ys) == 1:
        one_hot = derive_from_targets(partial(_encode_one_hot, class_count), ys)
        return zs, one_hot or _encode_one_hot_with_ops(class_count, cast(Value, ys[0]))
    if len(ys) != class_count:
        raise ValueError(
            f"The target has {len(ys)} entries for {class_count} logits. "
            "Give a class index, or one probability for each class."
        )
    if not are_from_softmax(ys):
        derive_from_targets(_validate_distribution, ys)
    return zs, ys


def _encode_one_hot(class_count: int, index: float) -> list[float]:
    if not (index.is_integer() and 0 <= index < class_count):
        raise ValueError(
            f"The target {index:g} is not a class index. "
            f"Number the classes from 0 to {class_count - 1}."
        )
    return [float(index == k) for k in range(class_count)]


def _encode_one_hot_with_ops(class_count: int, index: Value) -> list[Value]:
    """Encode an index that traced code computes. An invalid one causes a division by 0."""
    matches = [1 - abs((index - k).sign()) for k in range(class_count)]
    total = sum(matches)
    return [match / total for match in matches]


def _validate_probability(p: float) -> None:
    if not 0 <= p <= 1:
        raise ValueError(f"The target {p:g} is not from 0 to 1. Use 1 for yes and 0 for no.")


def _validate_distribution(*ps: float) -> None:
    if min(ps) < 0 or abs(sum(ps) - 1) > DISTRIBUTION_TOLERANCE:
        raise ValueError(
            f"The target {list(ps)} must be 0 or more and sum to 1. {_MULTI_LABEL_ADVICE}"
        )
