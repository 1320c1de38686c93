"""Seeds for a property test: a few in every run, and the rest among the slow tests."""

import pytest


def each_seed(quick, total):
    slow = [pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, total)]
    return pytest.mark.parametrize("seed", [*range(quick), *slow])
