"""The topics that a student may be told to practise."""

from ..steps import StepKind

PATHS = "paths that meet"
PRODUCTS = "the slope of a product"
ACTIVATIONS = "an activation's slope"
LOSSES = "softmax, logs and losses"
SIGNS = "signs"
UPDATES = "the update"

# For a wrong answer that no mistake with a topic of its own explains.
DEFAULT_TOPICS = {
    StepKind.FORWARD: "the forward pass",
    StepKind.BACKWARD: "the chain rule",
    StepKind.UPDATE: UPDATES,
}
