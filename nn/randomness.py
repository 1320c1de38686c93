"""Random number generators, and dropout."""

import random

import numpy as np

from autograd import Value

from .vectorize import draw_random_inputs

type Seed = int | np.random.Generator | None


def create_generator(seed: Seed) -> np.random.Generator:
    """Return a generator. With no seed, Python's `random` gives one, so `random.seed` applies."""
    try:
        return np.random.default_rng(random.getrandbits(128) if seed is None else seed)
    except (TypeError, ValueError) as error:
        raise type(error)(f"seed must be an integer, 0 or more, or None, not {seed!r}.") from None


def apply_dropout(outputs: list[Value], rate: float, rng: np.random.Generator) -> list[Value]:
    """Zero each output with probability `rate`, and scale up the others to keep the mean."""
    factors = draw_random_inputs(rng, len(outputs), lambda uniform: (uniform >= rate) / (1 - rate))
    return [output * factor for output, factor in zip(outputs, factors)]
