"""Upgrade the attributes of objects that earlier releases pickled.

Classes that have moved are listed in autograd/migrations.py.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .optimizers import Adam
    from .training import History


def upgrade_adam(adam: Adam, attributes: dict[str, object]) -> None:
    """Restore a pickled Adam. Releases 0.1 and 0.2 stored running sums in place of means."""
    vars(adam).update(attributes)
    if "sum" in adam.state:
        beta1, beta2 = adam.betas
        adam.state = {
            "t": adam.state["steps"],
            "m": (1 - beta1) * adam.state["sum"],
            "v": (1 - beta2) * adam.state["squares"],
        }


def upgrade_history(history: History, attributes: dict[str, object]) -> None:
    """Restore a pickled History. 0.3 had no settings, and called the baseline loss `_guess`."""
    vars(history).update({"settings": None} | attributes)
    if "_guess" in attributes:
        vars(history)["_baseline_loss"] = vars(history).pop("_guess")
