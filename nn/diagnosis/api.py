"""`diagnose`: read the arguments, and run the stages in order."""

from collections.abc import Iterable

from numpy.typing import ArrayLike

from autograd import Value
from autograd.extend import Scalar, is_number

from ..builtin import BUILTIN_LOSSES
from ..data import read_dataset
from ..losses import LossFunction, cross_entropy
from ..module import Module, validate_model
from ..training import History
from .experiments import run_experiments
from .findings import list_findings, list_untested_findings
from .measurements import measure_model
from .remedies import ExperimentsUnavailableError, create_control
from .report import Diagnosis
from .symptoms import detect_symptoms


def diagnose(
    model: Module,
    X: ArrayLike,
    y: ArrayLike,
    *,
    loss: LossFunction | None = None,
    history: History | Iterable[Scalar] | None = None,
) -> Diagnosis:
    """Say why `model` is not learning this data, and which remedy helped a retrained copy.

    `history` is what `fit` returned, or the losses of your own loop. `loss` defaults to the one
    that `fit` used, and otherwise to `cross_entropy`. The model and the random state do not change.

    >>> from nn import MLP, fit
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> model = MLP(2, [8, 2], "identity", seed=0)
    >>> history = fit(model, X, y, lr=0.05, epochs=100, seed=0)
    >>> [finding.name for finding in diagnose(model, X, y, history=history).findings]
    ['linear', 'guessing']
    """
    validate_model(model)
    history = _read_history(history)
    if loss is not None and not callable(loss):
        raise TypeError(f"loss must be a function, such as squared_error, got {loss!r}.")
    training_loss = _find_training_loss(model, history) if loss is None else loss
    loss = cross_entropy if training_loss is None else training_loss
    dataset = read_dataset(X, y, model._columns_in_fit)

    measured = measure_model(model, dataset, loss)
    symptoms = detect_symptoms(model, dataset, loss, history, measured)
    report = Diagnosis(
        loss=measured.loss,
        guess=measured.baseline_loss,
        layers=measured.layers,
        findings=[],
        has_history=history is not None,
        accuracy=measured.accuracy,
        experiments=[],
    )
    try:
        control = create_control(model, dataset, training_loss, history)
    except ExperimentsUnavailableError as reason:
        return report._replace(
            findings=list_untested_findings(symptoms, measured),
            method=f"The experiments were skipped, because {reason}. No remedy was tested.",
        )
    is_overfitting = any(symptom.name == "overfitting" for symptom in symptoms)
    results = run_experiments(model, dataset, control, is_overfitting)
    return report._replace(
        findings=list_findings(symptoms, measured, results),
        experiments=[trial.to_experiment() for trial in results.trials],
        method=results.describe_method(),
    )


def _read_history(history: object) -> History | None:
    """Return `history` as a History. The losses of a user's loop may be numbers or Values."""
    if history is None or isinstance(history, History):
        return history
    expected = "history must be what fit returned, or a list of losses"
    if not isinstance(history, Iterable) or isinstance(history, str | bytes):
        raise TypeError(f"{expected}, got {type(history).__name__}.")
    losses = list(history)
    for index, item in enumerate(losses):
        if not (isinstance(item, Value) or is_number(item)):
            raise TypeError(f"{expected}, but history[{index}] is {item!r}.")
    return History([item.data if isinstance(item, Value) else float(item) for item in losses])


def _find_training_loss(model: Module, history: History | None) -> LossFunction | None:
    """Return the loss that `fit` used, or `cross_entropy` if `fit` has not trained the model.

    It is None for a user's own loss, unless `history` still holds that function.
    """
    if history and history.settings:
        return history.settings.loss
    return BUILTIN_LOSSES.get(model._loss_in_fit or "cross_entropy")
