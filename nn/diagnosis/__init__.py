"""Why a network is not learning: measure it, retrain copies with remedies, and report.

measurements.py  numbers from the model as it is
symptoms.py      the faults that those numbers suggest
recipes.py       how to build and train a copy, and the code that does the same
remedies.py      the changes to a recipe that are worth trying
experiments.py   train the copies, within a budget, and score them on held-out rows
findings.py      match the symptoms with the remedies that helped
report.py        the result, and its text
api.py           `diagnose`, which runs the stages in that order
"""

from .api import diagnose
from .report import Diagnosis, Experiment, Finding, LayerMeasurements

__all__ = ["Diagnosis", "Experiment", "Finding", "LayerMeasurements", "diagnose"]
