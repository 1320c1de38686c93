"""`History`: the losses and the settings of one call of `fit`."""

from __future__ import annotations  # so that a REPL can show a signature that names Axes

from collections.abc import Callable
from dataclasses import dataclass, field
from math import nan
from typing import TYPE_CHECKING, Literal

from ..baseline import is_near_baseline
from ..builtin import BUILTIN_LOSSES, is_builtin_optimizer
from ..losses import LossFunction
from ..migrations import upgrade_history
from ..optimizers import SGD, Optimizer
from ..plots import plot_losses

if TYPE_CHECKING:
    from matplotlib.axes import Axes

type OptimizerName = Literal["SGD", "Adam"]
type OptimizerOptions = dict[str, float | tuple[float, float]]


@dataclass(frozen=True, kw_only=True)
class FitSettings:
    """The arguments of `fit`, as they were when the call began."""

    loss_name: str  # the name of a built-in loss, or "custom"
    optimizer: OptimizerName | None  # None for a custom optimizer
    optimizer_options: OptimizerOptions  # the optimizer's keyword arguments, such as lr
    epochs: int
    batch_size: int
    shuffle: bool
    patience: int | None
    seed: int | None
    trace: bool
    trained_parameter_count: int | None = None  # what the optimizer holds; None for a custom one
    # A closure hides any Values in the loss from `parameters()`, if a model stores its History.
    get_loss: Callable[[], LossFunction] | None = field(default=None, repr=False, compare=False)

    @property
    def loss(self) -> LossFunction | None:
        """The loss function. A custom one is None in a pickled or deep-copied History."""
        return self.get_loss() if self.get_loss else BUILTIN_LOSSES.get(self.loss_name)

    def __getstate__(self) -> dict[str, object]:
        """Leave out the loss function, since pickle cannot store a lambda."""
        return vars(self) | {"get_loss": None}


@dataclass
class History:
    """The mean loss in each epoch, on the training data and on any validation data."""

    loss: list[float] = field(default_factory=list)
    val_loss: list[float] = field(default_factory=list)
    _baseline_loss = nan  # `fit` sets it when the run ends

    def __post_init__(self) -> None:
        # Not a field, so that `==` and `dataclasses.asdict` see only the losses.
        self.settings: FitSettings | None = None

    def plot(self, ax: Axes | None = None, label: str | None = None) -> Axes:
        """Draw the losses on `ax`, or on new matplotlib Axes, and return the Axes."""
        return plot_losses(self.loss, self.val_loss, ax, label)

    def __repr__(self) -> str:
        text = "1 epoch" if len(self.loss) == 1 else f"{len(self.loss)} epochs"
        if self.loss:
            text += f", loss {self.loss[-1]:.4g}"
        if self.val_loss:
            text += f", val_loss {self.val_loss[-1]:.4g}"
        if self.loss and is_near_baseline(self.loss[-1], self._baseline_loss):
            text += "; no better than guessing: nn.diagnose can say why"
        return f"History({text})"

    __setstate__ = upgrade_history


def describe_optimizer(optimizer: Optimizer) -> tuple[OptimizerName | None, OptimizerOptions]:
    """Return the name and the keyword arguments that recreate a built-in optimizer."""
    if not is_builtin_optimizer(optimizer):
        return None, {}
    options: OptimizerOptions = {"lr": optimizer.lr, "weight_decay": optimizer.weight_decay}
    if isinstance(optimizer, SGD):
        return "SGD", options | {"momentum": optimizer.momentum}
    return "Adam", options | {"betas": optimizer.betas, "eps": optimizer.eps}
