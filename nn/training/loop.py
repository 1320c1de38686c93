"""`fit`: the training loop."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np
from numpy.typing import ArrayLike

from autograd import Value

from ..baseline import compute_baseline_loss
from ..data import Dataset, get_column_names
from ..losses import LossFunction, cross_entropy
from ..modes import set_eval_after_fit
from ..module import Module, list_modules
from ..optimizers import Optimizer
from ..progress import Progress
from . import arguments
from .backends import Backend, select_backend
from .divergence import DivergenceGuard
from .early_stopping import EarlyStopping
from .history import FitSettings, History


def fit(
    model: Module,
    X: ArrayLike,
    y: ArrayLike,
    *,
    loss: LossFunction = cross_entropy,
    optimizer: Optimizer | None = None,
    lr: float | None = None,
    epochs: int,
    batch_size: int = 32,
    shuffle: bool = True,
    validation: tuple[ArrayLike, ArrayLike] | None = None,
    patience: int | None = None,
    seed: int | None = None,
    progress: bool = True,
    trace: bool = False,
    on_epoch: Callable[[int, History], object] | None = None,
) -> History:
    """Train the model by minimising each batch's mean of `loss(model(x), target)`.

    An error undoes the epoch in which it occurs. Ctrl-C keeps the progress so far.

    Args:
        model: The Module to train. Afterwards its dropout is off.
        X: The inputs, with a row for each example.
        y: A target for each row of X.
        loss: A function of one example's output and target.
        optimizer: Any object with `zero_grad()` and `step()`. The default is Adam.
        lr: The learning rate of the default optimizer, which is otherwise 0.001.
        epochs: The number of passes over the data.
        batch_size: The number of examples in each step.
        shuffle: Whether each epoch visits the examples in a new random order.
        validation: A pair (X_val, y_val), whose loss is recorded after each epoch.
        patience: Stop after this many epochs in a row without a lower validation loss,
            and restore the best weights.
        seed: Makes the shuffling and the dropout repeatable.
        progress: Whether a long run shows a progress bar.
        trace: Declares that your own code does the same for every example, so that it can run
            on arrays. Otherwise it is called once for each example.
        on_epoch: Called as `on_epoch(epoch, history)` after each epoch, counted from 1.
    """
    modules = list_modules(model)
    parameters = model.parameters()
    datasets = arguments.read_datasets(model, X, y, validation)
    optimizer = arguments.resolve_optimizer(optimizer, lr, parameters)
    settings = arguments.create_settings(
        loss=loss,
        optimizer=optimizer,
        epochs=epochs,
        batch_size=batch_size,
        shuffle=shuffle,
        patience=patience,
        seed=seed,
        trace=trace,
    )
    arguments.validate_epoch_options(settings, validation, on_epoch)
    rng = arguments.seed_generators(modules, settings)
    example_count = settings.epochs * sum(dataset.inputs.row_count for dataset in datasets)
    meter = Progress(example_count, show_bar=progress, warn_if_slow=not trace)
    backend = select_backend(modules, datasets, loss, optimizer, trace, meter)
    vars(model).update(
        _columns_in_fit=get_column_names(X),
        _loss_in_fit=settings.loss_name,
        _has_signed_targets_in_fit=bool(datasets[0].targets.array.min() < 0),
    )
    history = History()
    history.settings = settings
    early_stopping = EarlyStopping(settings.patience)
    guard = DivergenceGuard(optimizer, loss)

    try:
        with closing(meter), _preserve_gradients([*parameters, *backend.parameters]):
            for epoch in range(1, settings.epochs + 1):
                if on_epoch and epoch > 1:  # the callback may have changed the model or the data
                    modules = list_modules(model)
                    datasets = arguments.read_datasets(model, X, y, validation)
                    backend = select_backend(modules, datasets, loss, optimizer, trace, meter)
                with guard.undo_on_error(epoch, backend, datasets[0]):
                    mean_loss = _train_epoch(backend, datasets[0], settings, rng, guard)
                    if validation is not None:
                        history.val_loss.append(backend.evaluate())
                        early_stopping.record_epoch(history.val_loss[-1], backend)
                history.loss.append(mean_loss)
                meter.caption = f"epoch {epoch}/{epochs}, loss={mean_loss:.3g}"
                if on_epoch:
                    backend.write_back(include_gradients=True)
                    set_eval_after_fit(modules)
                    on_epoch(epoch, history)
                if early_stopping.should_stop:
                    break
    finally:
        backend.write_back()
        set_eval_after_fit(modules)
    early_stopping.restore_best_weights()
    history._baseline_loss = compute_baseline_loss(loss, datasets[0].targets.array)
    return history


def _train_epoch(
    backend: Backend,
    data: Dataset,
    settings: FitSettings,
    rng: np.random.Generator,
    guard: DivergenceGuard,
) -> float:
    """Take one step for each batch, and return the mean loss. The last batch may be smaller."""
    row_count, batch_size = data.inputs.row_count, settings.batch_size
    order = rng.permutation(row_count) if settings.shuffle else np.arange(row_count)
    batch_totals = [
        backend.train_batch(order[start : start + batch_size])
        for start in range(0, row_count, batch_size)
    ]
    first_batch_loss = batch_totals[0] / min(batch_size, row_count)
    mean_loss = sum(batch_totals) / row_count
    guard.check_epoch(first_batch_loss, mean_loss, backend.get_weights(), data)
    return mean_loss


@contextmanager
def _preserve_gradients(parameters: Sequence[Value]) -> Iterator[None]:
    """Restore each parameter's `.grad` when the block ends."""
    gradients = [parameter.grad for parameter in parameters]
    try:
        yield
    finally:
        for parameter, gradient in zip(parameters, gradients):
            parameter.grad = gradient
