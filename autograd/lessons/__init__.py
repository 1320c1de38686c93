"""`explain` and `draw`. They only read a graph, and no other package imports them.

api.py        the public functions and classes. options.py validates their arguments.
pipeline.py   build_lesson, which runs the stages of the next four packages in order
symbolic/     expressions, their derivatives and their printers
analysis/     the user's statements and names, and the layers and losses of the graph
ir/           the named graph that a lesson shows, and its gradients
steps/        the forward, backward and update steps
grading/      answer keys, marks and known mistakes
renderers/    text, documents, pictures and the page
"""

from .api import Explanation, Step, draw, explain, save_paper
from .grading import is_close_enough, parse_answer

__all__ = [
    "Explanation",
    "Step",
    "draw",
    "explain",
    "is_close_enough",
    "parse_answer",
    "save_paper",
]
