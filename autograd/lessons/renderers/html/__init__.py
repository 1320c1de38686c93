"""Render a lesson as the stepper: one HTML file that works offline.

Python computes every number and formula, and the script only displays them.

schema.py       the structure of the data that the script reads
export.py       lesson -> that data
references.py   step -> the parts of the graph that it names
page.py         puts the data, the styles and the script into the template page.html
scripts/        the script, as ES modules. Start at main.js, and then read stepper.js.
"""

from .page import render_page

__all__ = ["render_page"]
