"""Training mode and evaluation mode: the `training` flag that turns a module's dropout on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .module import Module

# The attribute that is True if `fit`, and not the user, turned `training` off. Pickles name it.
_EVAL_SET_BY_FIT = "_resting"

# While a thread predicts, it keeps each module's flag here, under the module's id.
# The model itself does not change, so other threads can go on using it.
_flag_overrides: ContextVar[dict[int, bool]] = ContextVar("flag_overrides")


def get_training_flag(module: Module) -> bool:
    """Return the module's flag as this thread sees it. A new module is in training mode."""
    return _flag_overrides.get({}).get(id(module), bool(vars(module).get("training", True)))


def set_training_flag(module: Module, training: bool) -> None:
    """Set this thread's override if the module has one, and otherwise the module's own flag."""
    overrides = _flag_overrides.get({})
    if id(module) in overrides:
        overrides[id(module)] = training
    else:
        vars(module)["training"] = training


def set_mode(modules: Sequence[Module], training: bool) -> None:
    """Set the mode that the user asked for with `.train()` or `.eval()`."""
    for module in modules:
        module.training = training
        vars(module)[_EVAL_SET_BY_FIT] = False


def set_eval_after_fit(modules: Sequence[Module]) -> None:
    """Turn `training` off, in such a way that the next `fit` turns it on again."""
    for module in _select_modules_to_train(modules):
        module.training = False
        vars(module)[_EVAL_SET_BY_FIT] = True


@contextmanager
def use_mode(modules: Sequence[Module], training: bool) -> Iterator[None]:
    """Temporarily turn `training` off in all the modules, or on in those that `fit` trains."""
    selected = _select_modules_to_train(modules) if training else modules
    overrides = {} if training else dict.fromkeys(map(id, modules), False)
    with _flag_overrides.set(_flag_overrides.get({}) | overrides):
        # An override does not reach a subclass that declares its own `training` attribute.
        switched = [module for module in selected if module.training != training]
        try:
            for module in switched:
                module.training = training
            yield
        finally:
            for module in switched:
                module.training = not training


def _select_modules_to_train(modules: Sequence[Module]) -> Sequence[Module]:
    """Leave out the submodules that the user put in `.eval()`, unless that is the whole model."""
    model, *submodules = modules
    selected = [module for module in submodules if not _is_eval_set_by_user(module)]
    if not selected and _is_eval_set_by_user(model):
        return modules
    return [model, *selected]


def _is_eval_set_by_user(module: Module) -> bool:
    return not module.training and not vars(module).get(_EVAL_SET_BY_FIT, False)
