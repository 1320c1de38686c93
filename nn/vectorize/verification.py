"""Compile the user's own code, and check that the program agrees with it on sample examples."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from traceback import walk_tb
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from autograd import Value
from autograd.extend import FloatArray, as_value, compute_gradients, get_numbers, set_numbers

from .program import Program
from .tracer import (
    Example,
    ExampleFunction,
    Trace,
    TraceError,
    format_user_location,
    trace_function,
)

PERTURBATION_RANGE = (0.01, 0.02)  # as a fraction of each weight
ABSOLUTE_TOLERANCE = 1e-12


def compile_and_verify(
    function: ExampleFunction, examples: Sequence[Example], parameters: Sequence[Value]
) -> Program:
    """Return a program that matches `function(*example)` on these examples, or raise TraceError.

    Tracing and verification each use differently perturbed weights, none of which is 0. So a
    product with 0 hides no error, and a weight's number cannot pass for a constant.
    """
    weights = np.array(get_numbers(parameters))
    inputs = _stack_arguments(examples)[0]
    scales = np.where(weights == 0, 1 / max(1, np.abs(inputs).max()), -weights)
    rng = np.random.default_rng(0)

    def perturb_weights() -> None:
        offsets = scales * rng.uniform(*PERTURBATION_RANGE, len(parameters))
        set_numbers(parameters, (weights + offsets).tolist())

    try:
        perturb_weights()
        program = Program(_trace_custom_function(function, examples[0]), parameters)
        perturb_weights()
        program.load_values()
        _verify(program, function, examples, parameters)
    finally:
        set_numbers(parameters, weights.tolist())
    program.load_values()
    return program


def _trace_custom_function(function: ExampleFunction, example: Example) -> Trace:
    """Trace the function, and raise TraceError if it fails only because of the placeholders."""
    try:
        return trace_function(function, example)
    except TraceError:
        raise
    except Exception as error:
        tracing_error = error
    function(*example)  # if it fails on plain numbers too, that is the error to show
    location = format_user_location(reversed(list(walk_tb(tracing_error.__traceback__))))
    raise TraceError(
        f"A trace cannot follow code that needs plain numbers as its inputs{location}\n"
        "Write np.sin(x) for math.sin(x). For p[target], use one-hot targets and dot(p, target)."
    ) from tracing_error


def _verify(
    program: Program,
    function: ExampleFunction,
    examples: Sequence[Example],
    parameters: Sequence[Value],
) -> None:
    """Raise TraceError if the program's outputs or gradient differ from an eager run's."""
    inputs = program.pack_inputs(_stack_arguments(examples))
    with _preserve_random_state(program):  # so that both runs draw the same dropout
        eager_outputs = [function(*example) for example in examples]
    mean = as_value(sum(chain(*eager_outputs)) / len(examples))
    eager_gradient = compute_gradients(mean, parameters) if parameters else []
    try:
        with _preserve_random_state(program), np.errstate(all="ignore"):
            outputs = program.differentiate(inputs).T
    except Exception as error:
        raise TraceError(
            f"A rule of your op fails on arrays ({error}). "
            "Write it with m.maximum, m.step and the like, and without `if`."
        ) from error

    epsilon = _get_machine_epsilon(examples[0])
    for actual, expected in zip(outputs.tolist(), map(get_numbers, eager_outputs)):
        if len(actual) != len(expected) or not _is_close(actual, expected, epsilon):
            raise TraceError(
                f"The trace gives {actual} for an example where your code gives {expected}, so the "
                "code does not do the same each time. Look for state, random numbers, a check of "
                "a type, a look-up by an input, or a try/except, and take it out."
            )
    if not _is_close(program.gradient, eager_gradient, epsilon):
        raise TraceError("The trace gives other gradients. A define_op rule must act item by item.")


@contextmanager
def _preserve_random_state(program: Program) -> Iterator[None]:
    states = {rng: rng.bit_generator.state for rng in program.trace.random_inputs}
    try:
        yield
    finally:
        for rng, state in states.items():
            rng.bit_generator.state = state


def _stack_arguments(examples: Sequence[Example]) -> list[FloatArray]:
    """Return an array for each argument, with a row for each example."""
    return [np.array(column, float).reshape(len(examples), -1) for column in zip(*examples)]


def _get_machine_epsilon(example: Example) -> float:
    """Return the precision of the example's narrowest float type, to which eager code may round."""
    dtypes = [np.asarray(cast(ArrayLike, argument)).dtype for argument in example]
    return max(float(np.finfo(dtype if dtype.kind == "f" else float).eps) for dtype in dtypes)


def _is_close(actual: ArrayLike, expected: ArrayLike, epsilon: float) -> bool:
    """Return whether half of the digits agree, relative to the largest expected entry."""
    tolerance = epsilon**0.5 * np.abs(np.asarray(expected)).max(initial=0.0) + ABSOLUTE_TOLERANCE
    return np.allclose(actual, expected, rtol=0, atol=tolerance)
