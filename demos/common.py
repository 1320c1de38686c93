"""What the demos share: the seed, the output directory, their framing text and a blank figure.

Set STEPGRAD_SEED to rerun a demo with other random numbers, and STEPGRAD_OUTPUT to write its files
to another directory.
"""

import os
import sys
from pathlib import Path
from textwrap import fill

SEED = int(os.environ.get("STEPGRAD_SEED") or 0)
OUTPUT_DIRECTORY = Path(os.environ.get("STEPGRAD_OUTPUT") or Path(__file__).parent / "output")

# Okabe and Ito's palette, which colour-blind readers can tell apart. The line styles differ too.
COLORS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00"]
LINE_STYLES = ["-", "--", "-.", (0, (1, 1)), (0, (5, 1, 1, 1, 1, 1))]

sys.stdout.reconfigure(errors="backslashreplace")  # the console may not be able to encode a path


def print_point(text):
    """Print what the demo is about to show. Keep it to ASCII, so that any console can show it."""
    print(fill(text, 88), end="\n\n")


def print_conclusion(text):
    """Print what the numbers above mean."""
    print("\n" + fill(f"Conclusion: {text}", 88), end="\n\n")


def create_output_path(name):
    """Return the path for a file in the output directory, and print it for the reader."""
    OUTPUT_DIRECTORY.mkdir(parents=True, exist_ok=True)
    path = OUTPUT_DIRECTORY.resolve() / name
    print(f"Writing {path}")
    return path


def create_figure(panel_count):
    """Return a figure and its row of Axes. It bypasses pyplot, so no window can open."""
    from matplotlib.figure import Figure  # slow to load, and the first demos have no use for it

    figure = Figure(figsize=(1 + 4.5 * panel_count, 4.5), dpi=150, layout="constrained")
    axes = figure.subplots(1, panel_count, squeeze=False)[0]
    for ax in axes:
        ax.set_prop_cycle(color=COLORS, linestyle=LINE_STYLES)
    return figure, axes
