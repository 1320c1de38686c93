"""Run a model over a data set with dropout off."""

from contextlib import suppress

from numpy.typing import ArrayLike

from autograd.extend import FloatArray, record_array_read

from .builtin import is_builtin_model
from .data import read_table
from .dense import DenseEvaluationError, evaluate_dense, list_dense_parameters
from .module import Module, list_modules, validate_model
from .progress import Progress
from .runner import ModelRunner


def predict(model: Module, X: ArrayLike, *, trace: bool = False) -> FloatArray:
    """Return the model's outputs for each row of X, with dropout off.

    The result is flat if the model returns one Value, and otherwise has a row for each example.
    `trace=True` declares that your own code does the same for every example, as in `fit`.
    """
    validate_model(model)
    inputs = read_table(X, model._columns_in_fit)
    # A loss may be built from the result, so it counts as a read of the weights.
    if is_builtin_model(model):
        record_array_read(lambda: list_dense_parameters(model))
        with suppress(DenseEvaluationError):  # an eager run names the cause
            return evaluate_dense(model, inputs.array)
    record_array_read(model.parameters)
    progress = Progress(inputs.row_count, warn_if_slow=not trace)
    runner = ModelRunner(list_modules(model), [inputs], progress)
    outputs = runner.evaluate(runner.compile([], force_trace=trace))
    return outputs[:, 0] if runner.has_scalar_output else outputs
