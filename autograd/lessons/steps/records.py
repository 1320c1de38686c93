"""The steps of a lesson. Their text is data, which each renderer formats with its own printer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from typing import ClassVar, NamedTuple

from autograd.extend import FloatArray

from ..ir import MatrixNode, Node, ScalarEdge
from ..symbolic import Equation, Expr, Message, MessagePart, Printer, Symbol


class StepKind(StrEnum):
    """The pass that a step belongs to."""

    FORWARD = "forward"
    BACKWARD = "backward"
    UPDATE = "update"

    @property
    def heading(self) -> str:
        return "Update" if self is StepKind.UPDATE else f"{self.capitalize()} pass"


class LabelRole(Enum):
    """What a labelled part of an equation is. The value is the label's text."""

    RESULT = "new"
    CONTRIBUTION = "one path"
    EARLIER_RESULT = "from step {step_number}"
    SEED = "the start"
    LOCAL_GRADIENT = "local gradient"
    OLD_VALUE = "old"
    LEARNING_RATE = "learning rate"


class Label(NamedTuple):
    """What to write under one part of an equation."""

    role: LabelRole
    step_number: int = 0  # for an EARLIER_RESULT

    @property
    def text(self) -> str:
        return self.role.value.format(step_number=self.step_number)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LessonStep:
    """The fields that every kind of step has."""

    kind: ClassVar[StepKind]

    number: int  # counted from 1
    title: Message
    node: Node  # the node that gets a number or a gradient
    equation: Equation
    question_formula: Expr  # the equation's formula, in terms of the numbers that a question shows
    labels: Mapping[Expr, Label]
    read_node: Node | None = None  # the node whose stored gradient it reads
    origin: Message | None = None  # such as "reuses ∂L/∂h, stored in step 5"
    qualifier: Message | None = None  # which path or update it is, if the result's name omits that
    notes: tuple[MessagePart, ...] = ()
    # The formula of each computed symbol that has no step of its own, in the order of evaluation.
    definitions: Mapping[Symbol, Expr] = field(default_factory=dict)

    @property
    def result(self) -> Expr:
        return self.equation.result

    @property
    def answer(self) -> float | FloatArray:
        """A float, or for a matrix a new array."""
        if not isinstance(self.node, MatrixNode):
            return float(self.result.display_value)
        return self.result.matrix.flatten() if self.node.is_vector else self.result.matrix.copy()

    @property
    def statement(self) -> Equation | Message:
        """The first line of its text."""
        return self.equation

    @property
    def remarks(self) -> tuple[MessagePart | None, ...]:
        """All that is said below the first line, in order. An absent part is None."""
        return self.origin, self.qualifier, *self.notes

    def format_remarks(self, printer: Printer) -> list[str]:
        """Return each distinct remark as a line of text."""
        lines = [printer.format_message(remark) for remark in self.remarks if remark is not None]
        return list(dict.fromkeys(lines))

    def format_text(self, printer: Printer) -> str:
        return "\n".join([printer.format_message(self.statement), *self.format_remarks(printer)])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ForwardStep(LessonStep):
    """Computes the number of a scalar or a matrix."""

    kind = StepKind.FORWARD


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EdgeStep(LessonStep):
    """Passes a gradient back along one edge. The last edge into a node also sums the paths."""

    kind = StepKind.BACKWARD

    edge: ScalarEdge


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MatrixStep(LessonStep):
    """Computes the whole gradient of a matrix."""

    kind = StepKind.BACKWARD

    node: MatrixNode
    activation_node: MatrixNode | None = None  # h, if the step passes back through h = g(z)
    activation_derivative: Expr | None = None  # g′(z), if that is part of the formula


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class UpdateStep(LessonStep):
    """Moves a weight or a matrix of weights: new w = w − η·∂L/∂w."""

    kind = StepKind.UPDATE

    learning_rate: Symbol  # η
    new_values: Mapping[Node, float]  # by scalar node


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SummaryStep(LessonStep):
    """Reports the output after the first update or, with a table, after the last."""

    kind = StepKind.UPDATE

    summary: Message  # such as "new L = 1, down from 25, by the same formulas"
    new_symbols: Mapping[Node, Symbol]  # such as "new h", for each scalar node that changes
    table: tuple[tuple[MessagePart, ...], ...] = ()  # a header, and a row for each iteration

    @property
    def new_values(self) -> Mapping[Node, float]:
        return {node: float(symbol.display_value) for node, symbol in self.new_symbols.items()}

    @property
    def statement(self) -> Message:
        return self.summary

    @property
    def remarks(self) -> tuple[MessagePart, ...]:
        return self.notes  # the summary includes the qualifier

    def format_text(self, printer: Printer) -> str:
        return "\n".join([super().format_text(printer), *printer.format_table(self.table)])
