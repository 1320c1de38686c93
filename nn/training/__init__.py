"""`fit` and its parts.

loop.py runs the epochs. backends.py takes each step, on Values or on arrays. early_stopping.py and
divergence.py end a run early, and history.py records it.
"""

from .history import FitSettings, History
from .loop import fit

__all__ = ["FitSettings", "History", "fit"]
