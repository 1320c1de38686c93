"""Neural networks built from `autograd.Value`, and the means to train them."""

__lazy_modules__ = ["nn.drawing"]  # which loads Graphviz

from autograd.extend import install_aliases

from .diagnosis import diagnose
from .drawing import draw_model
from .inference import predict
from .layers import MLP, Layer, Neuron
from .losses import binary_cross_entropy, cross_entropy, softmax, squared_error
from .metrics import compute_accuracy
from .module import Module
from .optimizers import SGD, Adam
from .plots import plot_boundary
from .progress import SlowPathWarning
from .training import History, fit

__all__ = [
    "MLP",
    "SGD",
    "Adam",
    "History",
    "Layer",
    "Module",
    "Neuron",
    "SlowPathWarning",
    "binary_cross_entropy",
    "compute_accuracy",
    "cross_entropy",
    "diagnose",
    "draw_model",
    "fit",
    "plot_boundary",
    "predict",
    "softmax",
    "squared_error",
]

install_aliases(__name__)
