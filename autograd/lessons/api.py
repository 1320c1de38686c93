"""The public interface of the lessons: `explain`, `draw`, `save_paper` and what they return."""

import reprlib
from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from autograd.extend import FloatArray, Value
from autograd.utils.console import to_printable
from autograd.utils.files import FilePath
from autograd.utils.graphviz import Picture, export_picture

from .analysis import capture_scope
from .grading import AnswerKey, Mark, Mistake, build_answer_key, grade_answer
from .options import ValueOrValues, apply_gradient_mode, parse_options
from .pipeline import build_lesson
from .renderers.documents import Question
from .renderers.files import save_lesson, save_questions
from .renderers.graphviz.pictures import draw_current_grads, draw_lesson
from .renderers.notebook import render_notebook_html
from .renderers.quiz import run_quiz
from .renderers.terminal import play_steps
from .renderers.text import render_text
from .steps import EdgeStep, Lesson, LessonStep, format_question

type ViewName = Literal["auto", "full", "ops", "network", "layers"]


class Step:
    """One line of working. Its `answer` is a float, or for a matrix an array.

    Along an edge, `upstream` × `local` flows from `source` to `target`, whose sum is then `total`.
    For any other step, those five are None.
    """

    source: Value | None = None
    target: Value | None = None
    upstream: float | None = None
    local: float | None = None

    def __init__(self, step: LessonStep, lesson: Lesson) -> None:
        self._step = step
        self._lesson = lesson
        self.kind: str = step.kind.value
        self.answer: float | FloatArray = step.answer
        if isinstance(step, EdgeStep):
            self.source = step.edge.source.value
            self.target = step.edge.target.value
            self.upstream = step.edge.upstream_gradient.scalar
            self.local = step.edge.local_symbol.scalar

    @cached_property
    def text(self) -> str:
        """The step's equation, and a line for each remark."""
        return self._step.format_text(self._lesson.printer)

    @cached_property
    def question(self) -> str:
        """The step as a question, and a line with the facts that it needs."""
        return "\n".join(format_question(self._step, self._lesson))

    @property
    def total(self) -> float | None:
        """The sum of the contributions to the gradient of `target`, up to this step."""
        if not isinstance(self._step, EdgeStep):
            return None
        edge = self._step.edge
        if edge.is_last:
            return float(edge.target_gradient.scalar)  # the engine's own sum, to the last bit
        edges = self._lesson.gradients.get_scalar_incoming(edge.target)[: edge.index + 1]
        return float(sum(each.contribution.scalar for each in edges))

    def mark(self, answer: object) -> Mark:
        """Mark a number, an array or a typed answer, and name the mistake behind a wrong one."""
        return grade_answer(self._answer_key, answer)

    @property
    def slips(self) -> list[Mistake]:
        """The known mistakes in this step, each with the answer that it gives."""
        return list(self._answer_key.mistakes)

    @cached_property
    def _answer_key(self) -> AnswerKey:
        return build_answer_key(self._step, self._lesson)

    def __str__(self) -> str:
        return to_printable(self.text)

    def __repr__(self) -> str:
        return to_printable(f"<{self.kind}: {self.text.splitlines()[0]}>")


class Explanation:
    """The steps of one forward and backward pass. In a notebook it shows as a stepper."""

    def __init__(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self.steps = [Step(step, lesson) for step in lesson.steps]

    def play(self, quiz: bool = False) -> None:
        """Show one step per key press or, as a quiz, ask for each number first."""
        if quiz:
            run_quiz(self._lesson)
        else:
            play_steps(self._lesson)

    def save(
        self, path: FilePath, step: int | Literal["all"] | None = None, blank: bool = False
    ) -> None:
        """Write a picture, the page (.html), or the working (.txt, .tex or .md).

        A picture shows `steps[step]`, or else the end. With `step="all"`, a .pdf has a slide for
        each step. `blank` makes a picture, a .tex or a .md into a sheet to fill in, whose key is
        the ordinary file.
        """
        save_lesson(self._lesson, path, step, blank)

    def _repr_html_(self) -> str:
        return render_notebook_html(self._lesson)

    def __repr__(self) -> str:
        return to_printable(render_text(self._lesson))


def explain(
    y: ValueOrValues,
    update: ValueOrValues = (),
    lr: float | None = None,
    *,
    view: ViewName = "auto",
    wrt: ValueOrValues | None = None,
    iterations: int = 1,
    digits: int = 4,
) -> Explanation:
    """Work through y's forward and backward pass, and any updates. No `.data` or `.grad` changes.

    `update` has the weights to move, at the learning rate `lr`, `iterations` times. `wrt` keeps
    only the gradients that lead to those Values. A list as `y` gets a forward pass only.

    >>> w = Value(3)
    >>> L = w**2
    >>> explain(L, update=[w], lr=0.1).steps[2]
    <update: new w = w − η·∂L/∂w = 3 − 0.1 × 6 = 2.4>
    """
    options = parse_options(y, update, lr, view, wrt, iterations, digits)
    return Explanation(build_lesson(options, capture_scope(options.outputs)))


def draw(
    y: ValueOrValues,
    path: FilePath | None = None,
    *,
    view: ViewName = "auto",
    wrt: ValueOrValues | None = None,
    digits: int = 4,
    gradients: Literal["computed", "current", "none"] = "computed",
) -> Picture:
    """Return the graph behind y with every gradient worked out, as a `graphviz.Digraph`.

    Given a `path` that ends in .svg, .png, .pdf or .dot, it also writes that file.
    `gradients="current"` shows each `.grad` as it is, and marks those that differ from one
    backward pass. `gradients="none"` shows the forward pass only.
    """
    options = parse_options(y, view=view, wrt=wrt, digits=digits)
    options = apply_gradient_mode(options, gradients)
    lesson = build_lesson(options, capture_scope(options.outputs))
    picture = draw_current_grads(lesson) if gradients == "current" else draw_lesson(lesson)
    return export_picture(picture, path)


def save_paper(
    path: FilePath,
    questions: Iterable[str | tuple[str, Explanation | str]],
    *,
    title: str = "",
    blank: bool = False,
) -> None:
    """Write several explanations to one .tex or .md file, each below the text of its question.

    A question is a text, or a pair of a text and its answer: an explanation, or another text.
    With `blank`, the file has boxes in place of the answers.
    """
    parsed = [_parse_question(item, index) for index, item in enumerate(questions)]
    if not parsed:
        raise ValueError("A paper needs at least one question, but questions is empty.")
    save_questions(path, parsed, title, blank)


def _parse_question(item: object, index: int) -> Question:
    match item:
        case str(text), Explanation() as explanation:
            return Question(text, explanation._lesson)
        case str(text), str(answer):
            return Question(text, answer)
        case str(text):
            return Question(text)
    raise TypeError(
        'Each question is a text, or a pair such as ("Find ∂L/∂w.", explain(L)) or '
        f'("How many weights?", "43"), but questions[{index}] is {reprlib.repr(item)}.'
    )
