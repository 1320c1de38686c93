"""Optimizers: rules that move each weight w against its gradient g, to lower the loss.

In `update`, w and g are arrays with one entry per parameter, so each line acts on every weight at
once. The formulas are PyTorch's.
"""

from collections.abc import Iterable
from typing import Protocol

import numpy as np

from autograd import UndefinedError, Value
from autograd.extend import FloatArray, get_numbers, set_numbers

from .migrations import upgrade_adam
from .validation import validate_betas, validate_number, validate_parameters

type State = dict[str, FloatArray | float]  # what a rule remembers from one step to the next


class Optimizer(Protocol):
    """What `fit` needs from an optimizer. Any class with these two methods is one."""

    def zero_grad(self) -> None:
        """Reset each parameter's `.grad` to 0."""

    def step(self) -> None:
        """Change each parameter's `.data`, using its `.grad`."""


class SGD:
    """Stochastic gradient descent: w ← w − lr × g, where lr is the learning rate.

    By default, a step is `for p in params: p.data -= lr * p.grad`.

    >>> w = Value(1)
    >>> (w * w).backward()
    >>> SGD([w], lr=0.1).step()
    >>> w.data
    0.8
    """

    def __init__(
        self,
        params: Iterable[Value],
        lr: float = 1e-3,
        momentum: float = 0,
        weight_decay: float = 0,
    ) -> None:
        self.params = validate_parameters(params, "SGD")
        self.lr = validate_number(lr, "lr")
        self.momentum = validate_number(momentum, "momentum", below=1)
        self.weight_decay = validate_number(weight_decay, "weight_decay")
        self.state: State = {}

    def update(self, w: FloatArray, g: FloatArray) -> None:
        """Apply the rule to the weights w, in place."""
        if self.weight_decay:  # pulls every weight towards 0
            g = g + self.weight_decay * w
        if self.momentum:  # a running sum of the gradients replaces g
            g = self.momentum * self.state.get("velocity", 0.0) + g
            self.state["velocity"] = g
        w -= self.lr * g

    def step(self) -> None:
        """Update each parameter's `.data` from its `.grad`."""
        update_parameters(self)

    def zero_grad(self) -> None:
        """Reset each parameter's `.grad`, since `backward` adds to whatever is there."""
        for parameter in self.params:
            parameter.grad = 0.0

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.params)} parameters, lr={self.lr})"


class Adam:
    """w ← w − lr × m / √v, where m is a running mean of g and v is a running mean of g².

    Dividing by √v makes each weight's step about lr in size, however large its gradients are.
    """

    def __init__(
        self,
        params: Iterable[Value],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
    ) -> None:
        self.params = validate_parameters(params, "Adam")
        self.lr = validate_number(lr, "lr")
        self.betas = validate_betas(betas)
        self.eps = validate_number(eps, "eps")
        self.weight_decay = validate_number(weight_decay, "weight_decay")
        self.state: State = {}

    def update(self, w: FloatArray, g: FloatArray) -> None:
        """Apply the rule to the weights w, in place."""
        if self.weight_decay:  # pulls every weight towards 0
            g = g + self.weight_decay * w
        beta1, beta2 = self.betas
        t = self.state["t"] = self.state.get("t", 0) + 1  # counts the steps
        m = self.state["m"] = beta1 * self.state.get("m", 0.0) + (1 - beta1) * g
        v = self.state["v"] = beta2 * self.state.get("v", 0.0) + (1 - beta2) * (g * g)
        # m and v start at 0, so they are too small in the first steps. 1 − βᵗ corrects that.
        step_size = self.lr / (1 - beta1**t)
        typical_g = np.sqrt(v / (1 - beta2**t)) + self.eps  # eps prevents a division by 0
        w -= step_size * m / typical_g

    def step(self) -> None:
        """Update each parameter's `.data` from its `.grad`."""
        update_parameters(self)

    def zero_grad(self) -> None:
        """Reset each parameter's `.grad`, since `backward` adds to whatever is there."""
        for parameter in self.params:
            parameter.grad = 0.0

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.params)} parameters, lr={self.lr})"

    __setstate__ = upgrade_adam  # loads older pickles


def update_parameters(optimizer: SGD | Adam) -> None:
    """Run the optimizer's rule on its Values. If the result overflows, nothing changes."""
    weights = np.array(get_numbers(optimizer.params))
    gradient = np.array([parameter.grad or 0.0 for parameter in optimizer.params], dtype=float)
    previous_state = optimizer.state.copy()
    with np.errstate(all="ignore"):
        optimizer.update(weights, gradient)
    if not all(np.isfinite(array).all() for array in (weights, *optimizer.state.values())):
        optimizer.state = previous_state
        raise UndefinedError(
            f"This step overflows, with lr={optimizer.lr} and a largest gradient of "
            f"{np.abs(gradient).max():.3g}. Lower the learning rate, or check .grad."
        )
    set_numbers(optimizer.params, weights.tolist())
