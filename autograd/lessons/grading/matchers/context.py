"""What a matcher is given, and the base classes of what it yields."""

from dataclasses import dataclass
from functools import cached_property

from ...ir import ScalarEdge
from ...steps import EdgeStep, Lesson, LessonStep
from ...symbolic import Expr, recognize_activation

# With more alternatives, such as paths or classes, one would too often match an answer by chance.
MAX_ALTERNATIVE_COUNT = 10


@dataclass(frozen=True)
class StepContext:
    """A step, and the lesson that it belongs to."""

    step: LessonStep
    lesson: Lesson

    @property
    def formula(self) -> Expr:
        return self.step.question_formula

    @property
    def edge(self) -> ScalarEdge | None:
        return self.step.edge if isinstance(self.step, EdgeStep) else None

    @cached_property
    def recognized_subexpressions(self) -> list[tuple[Expr, Expr]]:
        """Each subexpression, and the same as σ(z) or tanh(z) if it is one that is written out."""
        return [(expr, recognize_activation(expr)) for expr in self.formula.walk()]

    def get_definition(self, expr: Expr) -> Expr:
        """Return the formula of the node whose symbol is `expr`, or else `expr` itself."""
        node = self.lesson.graph.find_node(expr)
        return node.formula if node and node.formula else expr


@dataclass(frozen=True)
class Match:
    """A subexpression that a mistake replaces. A subclass adds what its rules need."""

    expr: Expr


@dataclass(frozen=True)
class Confusion(Match):
    """A subexpression, and another that a student may use in its place."""

    other: Expr
