"""A small compiler that turns the graph of one example into array operations on whole batches.

1. tracer.py runs the scalar code once on placeholders, and records its graph.
2. grouping.py merges similar nodes into groups, and layers into matrix products.
3. buffers.py allocates a row of an array to each node.
4. executor.py runs each group as one NumPy operation, forward and backward.

program.py chains these stages and feeds the result with data. verification.py compares a program
with the code that it came from.
"""

from .buffers import IndexArray
from .program import Program, compile_function, raise_float_errors
from .tracer import TraceError, derive_from_targets, draw_random_inputs
from .verification import compile_and_verify

__all__ = [
    "IndexArray",
    "Program",
    "TraceError",
    "compile_and_verify",
    "compile_function",
    "derive_from_targets",
    "draw_random_inputs",
    "raise_float_errors",
]
