"""Check the engine's own backward pass. The graph gives the gradients and the rounding error."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import ulp

import numpy as np

from autograd.extend import (
    Value,
    compute_gradients,
    get_local_grads,
    get_number,
    get_operand_numbers,
    get_operands,
    get_sequence_number,
    is_number,
    next_sequence_number,
    sort_topologically,
)

from .finite_differences import STEP_RATIO, BasePoint, compute_central_difference
from .hints import BACKPROP_WORDING, find_hint
from .inputs import find_value_names, read_arguments, restore_inputs
from .report import Report, create_row
from .verdicts import DerivativeCheck, Verdict, check_derivative, check_determinism

MACHINE_EPSILON = ulp(1.0)


def check_backprop(f: Callable[..., object], wrt: object) -> Report:
    """Implement `gradcheck` without `claimed`."""
    arguments = read_arguments(f, wrt)
    if arguments.signature is not None:
        items = {name: _convert_to_values(item) for name, item in arguments.items.items()}
        arguments = arguments._replace(items=items)
    paths_and_inputs = [
        pair for name, item in arguments.items.items() for pair in _flatten_values(name, item)
    ]
    inputs = [x for _, x in paths_and_inputs]
    variable_names = {} if arguments.is_mapping else find_value_names(inputs)

    with restore_inputs(inputs):
        checks = _check_inputs(arguments.bind(f), inputs)
    if all(check.verdict == "unused" for check in checks):
        raise ValueError("f uses none of these Values. Pass the ones that it is computed from.")
    rows = []
    for (path, x), check in zip(paths_and_inputs, checks):
        name = str(x.label or variable_names.get(x, path))
        rows.append(create_row(name, check, find_hint([check], (), BACKPROP_WORDING)))
    return Report(rows)


def _convert_to_values(item: object) -> object:
    """Return a copy of an argument for `f`, with a new Value in place of each plain number."""
    if is_number(item):
        return Value(item)
    if isinstance(item, np.ndarray):
        return np.frompyfunc(_convert_to_values, 1, 1)(item)
    if isinstance(item, Mapping):
        return {key: _convert_to_values(child) for key, child in item.items()}
    if type(item) is list or type(item) is tuple:
        return type(item)(map(_convert_to_values, item))
    return item


def _flatten_values(path: str, item: object) -> Iterator[tuple[str, Value]]:
    """Yield each Value in an array, a dict or nested lists, with its access path."""
    if isinstance(item, Value):
        yield path, item
    elif isinstance(item, Mapping):
        for key, child in item.items():
            yield from _flatten_values(f"{path}[{key!r}]", child)
    elif isinstance(item, np.ndarray):
        yield from _flatten_values(path, item.tolist())
    elif isinstance(item, list | tuple):
        for index, child in enumerate(item):
            yield from _flatten_values(f"{path}[{index}]", child)
    else:
        raise TypeError(
            f"gradcheck needs Values, but found a {type(item).__name__} at {path}. For plain "
            "numbers, let f take them as arguments, or give your own gradients in `claimed`."
        )


def _check_inputs(f: Callable[[], object], inputs: list[Value]) -> list[DerivativeCheck]:
    """Run `f` once for its gradients, and check the one for each input."""

    def compute_output() -> Value:
        output = f()
        if not isinstance(output, Value):
            raise TypeError(
                f"Without `claimed`, f must return one Value, not a {type(output).__name__}."
            )
        return output

    first_sequence_number = next_sequence_number()
    output = compute_output()
    leaves, nodes = sort_topologically([output])
    earlier_nodes = [node for node in nodes if get_sequence_number(node) < first_sequence_number]
    if not set(inputs).isdisjoint(x for node in earlier_nodes for x in node.inputs):
        raise ValueError("f uses a result from before the call. Move that computation inside f.")

    gradients = compute_gradients(output, inputs + nodes)
    rounding_error, rounding_floor = _bound_rounding_errors(nodes, gradients[len(inputs) :])
    point = BasePoint(
        lambda: get_number(compute_output()), get_number(output), rounding_error, rounding_floor
    )
    check_determinism(point)

    values_in_graph = {*leaves, *nodes}
    checks = []
    for x, analytical in zip(inputs, gradients):
        check = check_derivative(point, x, analytical)
        if x not in values_in_graph and check.numerical.value == 0:
            check = check._replace(verdict="unused")
        elif check.verdict == "wrong":
            check = check._replace(verdict=_review_with_backprop(compute_output, x, check))
        checks.append(check)
    return checks


def _bound_rounding_errors(nodes: list[Value], gradients: Sequence[float]) -> tuple[float, float]:
    """Return the `rounding_error` and the `rounding_floor` of the output, to first order.

    A node is rounded by ε times its size, and its gradient says how much of that reaches the
    output. The terms inside an op count too, since they may dwarf its result, as in a dot product.
    """
    rounding_error = 0.0
    unit_error = 0.0  # if every node had a size of 1
    for node, gradient in zip(nodes, gradients):
        sensitivity = MACHINE_EPSILON * abs(gradient)
        unit_error += sensitivity
        rounding_error += sensitivity * abs(get_number(node))
        terms = zip(get_operands(node), get_local_grads(node), get_operand_numbers(node))
        for operand, local_grad, number in terms:
            if operand is not None:
                rounding_error += abs(sensitivity * local_grad * number)
    return rounding_error, rounding_error + unit_error


def _review_with_backprop(
    compute_output: Callable[[], Value], x: Value, check: DerivativeCheck
) -> Verdict:
    """Review a gradient that seems wrong, by running backprop just below and above `x`.

    At a kink each op picks a local gradient, as in PyTorch, and their sum need not lie between the
    one-sided derivatives: at 0, relu(x) − relu(−x) gets 0, although it equals x. If backprop is
    right on both sides, no rule is wrong.
    """

    def compute_gradient() -> float:
        return compute_gradients(compute_output(), [x])[0]

    numerical = check.numerical
    mean_gradients = []
    for step in (numerical.step, numerical.step / STEP_RATIO):
        _, below, above = compute_central_difference(compute_gradient, x, step)
        mean_gradients.append(below / 2 + above / 2)

    margin = check.absolute_error / 100  # negligible beside the disagreement

    def all_agree_with(expected: float) -> bool:
        return all(abs(gradient - expected) < margin for gradient in mean_gradients)

    if all_agree_with(numerical.value):
        return "kink"
    # If backprop varies across the step, the derivative changes faster than a step can measure.
    is_at_kink = abs(numerical.half_jump) > margin
    is_steady = all_agree_with(mean_gradients[0] if is_at_kink else check.analytical)
    return "wrong" if is_steady else "rounding"
