"""Check gradients that the user computed, in NumPy or with a Value class of their own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import frexp, nan
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from autograd.extend import as_float, is_number

from .finite_differences import BasePoint, FloatType, Perturbable
from .hints import CLAIM_WORDING, find_hint
from .inputs import (
    Arguments,
    find_object_names,
    is_single_input,
    read_arguments,
    restore_inputs,
    unwrap_data,
)
from .report import Report, Row, create_row
from .verdicts import DerivativeCheck, check_derivative, check_determinism

type FloatingArray = NDArray[np.floating]

_USAGE = "Give each input and its gradient, as in gradcheck(f, [W, b], [dW, db])."
_VERDICTS_FROM_BEST_TO_WORST = ["ok", "rounding", "kink", "edge", "wrong"]

# With no graph to read, assume that f rounds its output by this many units in the last place.
ROUNDING_ULP_COUNT = 4

# In low precision, a pass must rule out errors of this fraction of an array's largest derivative.
# Halving, the mildest common mistake, gives twice that.
MAX_UNDETECTED_FRACTION = 0.25


class Claim(NamedTuple):
    """One input, and the gradient that the user claims for it."""

    name: str
    target: FloatingArray | Perturbable
    gradient: FloatingArray  # in the shape of the target

    def list_elements(self) -> list[tuple[Perturbable, float]]:
        """Return each number to perturb, with its claimed derivative."""
        if not isinstance(self.target, np.ndarray):
            return [(self.target, float(self.gradient))]
        return [
            (_ArrayElement(self.target, index), float(derivative))
            for index, derivative in np.ndenumerate(self.gradient)
        ]


class _ArrayElement:
    """One number of an array, with a `.data` to perturb as a Value has."""

    def __init__(self, array: FloatingArray, index: tuple[int, ...]) -> None:
        self._array = array
        self._index = index

    @property
    def data(self) -> float:
        return float(self._array[self._index])

    @data.setter
    def data(self, number: float) -> None:
        self._array[self._index] = number


def check_claims(f: Callable[..., object], wrt: object, claimed: object) -> Report:
    """Implement `gradcheck` with `claimed`."""
    arguments = read_arguments(f, wrt)
    if arguments.signature is not None:  # f gets our arrays, so it can be given plain numbers
        items = {name: _convert_to_array(item) for name, item in arguments.items.items()}
        arguments = arguments._replace(items=items)
    claims = _read_claims(arguments, [claimed] if is_single_input(wrt) else claimed)

    with restore_inputs(claim.target for claim in claims):
        point = _measure_base_point(arguments.bind(f), claims)
        check_determinism(point)
        checks = [_check_claim(point, claim) for claim in claims]

    rows = [_summarize_claim(claim, its_checks) for claim, its_checks in zip(claims, checks)]
    report = Report(rows, _format_advice(claims, checks))
    if report and point.is_low_precision:
        for claim, its_checks in zip(claims, checks):
            _require_conclusive_checks(claim, its_checks, point.float_type)
    return report


def _convert_to_array(item: object) -> object:
    is_plain = not isinstance(item, np.ndarray) and (is_number(item) or type(item) in (list, tuple))
    return np.array(item, dtype=float) if is_plain else item


def _read_claims(arguments: Arguments, claimed: object) -> list[Claim]:
    """Pair each input with its claimed gradient."""
    names = list(arguments.items)
    if not names:
        raise ValueError(f"wrt is empty. {_USAGE}")
    if arguments.is_mapping:
        by_name = {str(k): v for k, v in claimed.items()} if isinstance(claimed, Mapping) else {}
        if not by_name.keys() >= set(names):
            raise ValueError(f"claimed must be a dict with the keys of wrt: {names}.")
        gradients = [by_name[name] for name in names]
    else:
        gradients = list(cast("Iterable[object]", claimed)) if np.iterable(claimed) else [claimed]
        if len(gradients) != len(names):
            raise ValueError(f"wrt has {len(names)} items, and claimed {len(gradients)}. {_USAGE}")
        variables = find_object_names()
        names = [variables.get(id(item), name) for name, item in arguments.items.items()]
    return list(map(_validate_claim, names, arguments.items.values(), gradients))


def _validate_claim(name: str, target: object, claimed: object) -> Claim:
    data = unwrap_data(target)
    if isinstance(data, np.ndarray):
        target = data
        is_perturbable = data.dtype.kind == "f" and data.flags.writeable and data.size > 0
    else:
        is_perturbable = data is not target and is_number(data)
    if not is_perturbable or hasattr(data, "requires_grad"):  # a tensor's .data is a tensor
        raise TypeError(
            f"{name} is {target!r:.60}, which cannot be perturbed in place. Use a writable array, "
            "as from np.array(..., dtype=float), or an object with one, or a number, in its .data."
        )
    gradient = np.array(unwrap_data(claimed))  # a copy, since f may write to the user's own
    if gradient.dtype.kind not in "biuf" or not np.isfinite(gradient).all():
        raise ValueError(f"The claim for {name} must hold finite numbers, but is {claimed!r}.")
    shape = np.asarray(data).shape
    if gradient.shape != shape:
        raise ValueError(
            f"The claim for {name} has shape {gradient.shape}, but {name} has shape {shape}. "
            "A gradient has the shape of its input: transpose it, or sum it over the examples."
        )
    return Claim(name, cast("FloatingArray | Perturbable", target), gradient)


def _measure_base_point(f: Callable[[], object], claims: list[Claim]) -> BasePoint:
    def evaluate() -> float:
        with np.errstate(all="ignore"):  # a step may leave the domain of f
            result = f()
        number = np.asarray(None if isinstance(result, tuple) else unwrap_data(result))
        if number.size != 1 or number.dtype.kind not in "biufc":
            raise TypeError(
                f"f must return one number, the loss alone, not a {type(result).__name__}."
            )
        return as_float(nan if number.dtype.kind == "c" else number.item())

    output = evaluate()
    float_type = _infer_float_type(claims, output)
    relative_error = ROUNDING_ULP_COUNT * float(np.finfo(float_type).eps)
    rounding_error = relative_error * abs(output)
    return BasePoint(evaluate, output, rounding_error, rounding_error + relative_error, float_type)


def _infer_float_type(claims: list[Claim], output: float) -> FloatType:
    """Return the least precise float type among the inputs, the claims and the output."""
    arrays = [array for claim in claims for array in (unwrap_data(claim.target), claim.gradient)]
    dtypes = {np.asarray(array).dtype.type for array in arrays}
    if np.float16 in dtypes:
        return np.float16
    # An output that fits the 24 bits of a float32, although it is no short decimal, was one in f.
    was_narrowed = (frexp(output)[0] * 2**24).is_integer() and float(f"{output:.9g}") != output
    return np.float32 if np.float32 in dtypes or was_narrowed else np.float64


def _check_claim(point: BasePoint, claim: Claim) -> list[DerivativeCheck]:
    """Check each element of a claim."""
    checks = [check_derivative(point, x, derivative) for x, derivative in claim.list_elements()]
    if not point.is_low_precision:
        return checks
    # Rounding blurs an array's small derivatives, so hold them to the scale of its largest: they
    # must agree to a thousandth of it, which is ten times the tolerance, in a clear measurement.
    scale = _find_largest_derivative(checks)
    return [
        check._replace(verdict="ok")
        if check.verdict == "rounding"
        and check.absolute_error <= scale / 1000
        and check.numerical.error_bound < scale / 10
        else check
        for check in checks
    ]


def _find_largest_derivative(checks: Sequence[DerivativeCheck]) -> float:
    sizes = [abs(check.numerical.value) for check in checks if check.numerical.is_measured]
    return max(sizes, default=0.0)


def _require_conclusive_checks(
    claim: Claim, checks: Sequence[DerivativeCheck], float_type: FloatType
) -> None:
    """Raise if a grossly wrong claim could have passed these checks too."""
    undetected_errors = [
        max(check.absolute_error, check.numerical.error_bound) + abs(check.numerical.half_jump)
        for check in checks
        if check.verdict in ("kink", "rounding")
    ]
    limit = MAX_UNDETECTED_FRACTION * _find_largest_derivative(checks)
    is_measured = any(check.numerical.is_measured for check in checks)
    if is_measured and max(undetected_errors, default=0.0) >= limit:
        raise ValueError(
            f"In {float_type.__name__}, rounding error and kinks hide the gradient for "
            f"{claim.name}, so a wrong claim could pass. Run the check in float64, "
            "by converting each array with .astype(np.float64)."
        )


def _summarize_claim(claim: Claim, checks: list[DerivativeCheck]) -> Row:
    """Return the row of the worst element: by verdict, and then by absolute error."""

    def get_severity(flat_index: int) -> tuple[int, float]:
        check = checks[flat_index]
        return _VERDICTS_FROM_BEST_TO_WORST.index(check.verdict), check.absolute_error

    worst_index = max(range(len(checks)), key=get_severity)
    shape = claim.gradient.shape
    subscript = str(list(map(int, np.unravel_index(worst_index, shape)))) if shape else ""
    hint = find_hint(checks, shape, CLAIM_WORDING)
    return create_row(claim.name + subscript, checks[worst_index], hint)


def _format_advice(claims: list[Claim], checks: list[list[DerivativeCheck]]) -> str:
    """Return where to look for the mistake, in case a claim is wrong."""
    right_names = [
        claim.name
        for claim, its_checks in zip(claims, checks)
        if all(check.verdict == "ok" for check in its_checks)
    ]
    advice = "Go through your backward pass, starting from the output."
    if right_names:
        advice = (
            f"It is right for {', '.join(right_names)}. "
            "So look past the lines that those share with the rest."
        )
    if any(check.numerical.half_jump for its_checks in checks for check in its_checks):
        advice += "\nWhere kinks coincide, even right code can fail. Try a point nearby."
    return advice
