"""The update: a step for each weight or matrix, and then the output with the new weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from autograd.extend import UndefinedError, Value

from ..analysis import SourceGraph, compute_probabilities
from ..ir import DisplayGraph, GradientTable, Node, ScalarNode, claim_name
from ..options import LessonOptions
from ..symbolic import (
    MAX_DIGITS,
    Constant,
    Equation,
    Expr,
    MessagePart,
    Name,
    QualifiedName,
    Symbol,
    format_significant,
    make_result_symbol,
)
from .branching import find_branch_warning
from .descent import DescentState, apply_update, make_divergence_error
from .index import index_steps
from .records import Label, LabelRole, LessonStep, SummaryStep, UpdateStep
from .targets import GradientTargets

_DIVERGED = "it has diverged, or left a function's domain: one more update cannot be computed"
_ITERATION_ADVICE = "To iterate, write maximum(a, b) or v.relu(), or update the weights in a loop."
_MAX_TABLE_WEIGHTS = 4


def generate_update_steps(
    source: SourceGraph,
    graph: DisplayGraph,
    gradients: GradientTable,
    targets: GradientTargets,
    options: LessonOptions,
    earlier_steps: Sequence[LessonStep],
) -> tuple[LessonStep, ...]:
    """Emit the steps of `options.update`. The new output is withheld if the code may branch."""
    if options.learning_rate is None:
        return ()
    name = claim_name(Name("η"), set(graph.used_names))
    learning_rate = Symbol(name, options.learning_rate, is_fixed=True)
    writer = _UpdateWriter(source, graph, gradients, targets, learning_rate, options.digits)
    index = index_steps(earlier_steps, graph.outputs[0], gradients)
    steps = [
        writer.make_update_step(node, number, index.get_gradient_step(node))
        for number, node in enumerate(_group_weights(graph, targets), len(earlier_steps) + 1)
    ]
    moved_weights = targets.updated
    if options.iterations == 1:  # A weight whose gradient is 0 stays, so its reads cannot matter.
        moved_weights = tuple(node for node in moved_weights if gradients.symbols[node].scalar != 0)
    warning = find_branch_warning(source, map(_get_value, moved_weights))
    if not warning:
        return *steps, *writer.make_summary_steps(options.iterations, steps[-1].number + 1)
    if options.iterations > 1:
        raise ValueError(f"{warning} {_ITERATION_ADVICE}")
    note = t"For the new {graph.outputs[0].symbol}, run your code again. {warning}"
    return *steps[:-1], replace(steps[-1], notes=(note,))


def _group_weights(graph: DisplayGraph, targets: GradientTargets) -> list[Node]:
    """Return the matrices whose entries are all updated, and then the other weights."""
    updated = set(targets.updated)
    matrices = [node for node in graph.nodes if node.entries and updated.issuperset(node.entries)]
    grouped = {entry for matrix in matrices for entry in matrix.entries}
    return [*matrices, *(node for node in targets.updated if node not in grouped)]


@dataclass(frozen=True, eq=False)
class _UpdateWriter:
    """Makes update and summary steps."""

    source: SourceGraph
    graph: DisplayGraph
    gradients: GradientTable
    targets: GradientTargets
    learning_rate: Symbol
    digits: int

    def make_update_step(self, node: Node, number: int, gradient_step: int) -> UpdateStep:
        """Make the step new w = w − η·∂L/∂w."""
        gradient = self.gradients.symbols[node]
        formula = node.symbol - self.learning_rate * gradient
        if not np.isfinite(formula.value).all():
            raise make_divergence_error(self.learning_rate.scalar, f"{node.name} overflows")
        result = make_result_symbol(QualifiedName("new", node.name), formula)
        digits = self._find_distinguishing_digits(node.symbol, result)
        return UpdateStep(
            number=number,
            title=t"move {node.symbol} against its gradient",
            node=node,
            equation=Equation(result, formula, min_digits=digits),
            question_formula=formula,
            labels={
                result: Label(LabelRole.RESULT),
                gradient: Label(LabelRole.EARLIER_RESULT, gradient_step),
                node.symbol: Label(LabelRole.OLD_VALUE),
                self.learning_rate: Label(LabelRole.LEARNING_RATE),
            },
            read_node=node,
            learning_rate=self.learning_rate,
            new_values=dict(zip(node.entries or [node], np.ravel(result.display_value).tolist())),
        )

    def make_summary_steps(self, iterations: int, number: int) -> list[SummaryStep]:
        """Report the output after one update and, for several `iterations`, after the last."""
        weight_gradients = {
            _get_value(node): self.gradients.symbols[node].scalar for node in self.targets.updated
        }
        initial = DescentState(self.source.graph.numbers, weight_gradients)
        state = apply_update(self.source.graph, initial, self.learning_rate.scalar, iterations > 1)
        first = self._make_summary_step(state.numbers, number, "new")
        if iterations == 1:
            return [first]
        return [first, self._make_table_step(initial, state, iterations, number + 1)]

    def _make_table_step(
        self, initial: DescentState, state: DescentState, iterations: int, number: int
    ) -> SummaryStep:
        """Continue from `state`, which is after one update, and tabulate every iteration."""
        [output] = self.graph.outputs
        updated = self.targets.updated
        weights = ([n for n in self.targets.wrt if n in updated] or updated)[:_MAX_TABLE_WEIGHTS]
        values = list(map(_get_value, weights))

        def make_row(count: int, state: DescentState) -> tuple[MessagePart, ...]:
            numbers = [state.numbers[value] for value in values]
            gradients = [state.gradients[value] for value in values]
            return str(count), *numbers, *gradients, state.numbers[_get_value(output)]

        rows = [make_row(0, initial), make_row(1, state)]
        try:
            for count in range(2, iterations + 1):
                state = apply_update(self.source.graph, state, self.learning_rate.scalar, True)
                rows.append(make_row(count, state))
        except UndefinedError:  # the table so far shows how it diverges
            pass

        update_count = len(rows) - 1
        qualifier = t"after {update_count} {'update' if update_count == 1 else 'updates'}"
        symbols = [node.symbol for node in weights]
        gradients = [self.gradients.symbols[node] for node in weights]
        step = self._make_summary_step(state.numbers, number, "final")
        return replace(
            step,
            title=t"repeat",
            summary=t"{step.summary}, {qualifier}",
            qualifier=qualifier,
            question_formula=step.result,  # so that a quiz does not ask it
            notes=(_DIVERGED,) if update_count < iterations else (),
            table=(("updates", *symbols, *gradients, output.symbol), *rows),
        )

    def _make_summary_step(
        self, numbers: Mapping[Value, float], number: int, adjective: str
    ) -> SummaryStep:
        """Evaluate every node at `numbers`, and compare the output with its old number."""
        [output] = self.graph.outputs
        exact_numbers = self._get_exact_numbers(numbers)
        computed = [n for n in self.graph.scalar_nodes if n.formula and not n.symbol.is_fixed]
        replacements: dict[Expr, Symbol] = {}
        new_symbols: dict[Node, Symbol] = {}
        definitions: dict[Symbol, Expr] = {}
        for node in dict.fromkeys([*self.targets.updated, *computed]):
            formula = (node.formula or node.symbol).substitute(replacements.get)
            name = QualifiedName(adjective, node.name)
            symbol = make_result_symbol(name, formula, exact_numbers.get(node))
            new_symbols[node] = replacements[node.symbol] = symbol
            if node.formula:
                definitions[symbol] = formula

        old, result = output.symbol, new_symbols[output]
        digits = self._find_distinguishing_digits(old, result)
        equation = Equation(result, min_digits=digits)
        old_equation = Equation(Constant(old.display_value), min_digits=digits)
        direction = _describe_direction(float(old.display_value), float(result.display_value))
        question_formula = definitions.pop(result, result)
        return SummaryStep(
            number=number,
            title=t"run forward again with the new weights",
            node=output,
            equation=equation,
            question_formula=question_formula,
            labels={result: Label(LabelRole.RESULT)},
            definitions=definitions,
            summary=t"{equation}, {direction} {old_equation}, by the same formulas",
            new_symbols=new_symbols,
        )

    def _get_exact_numbers(self, numbers: Mapping[Value, float]) -> dict[Node, float]:
        """Return each node's number as the engine computes it. A formula of exp may overflow."""
        nodes = self.graph.nodes_by_value
        exact: dict[Node, float] = {node: numbers[value] for value, node in nodes.items()}
        for group in self.graph.probability_groups:
            exact |= zip(group.probabilities, compute_probabilities(group.logits, numbers).tolist())
        return exact

    def _find_distinguishing_digits(self, old: Symbol, new: Symbol) -> int:
        """Return the fewest digits at which two scalars print differently, or 0 if none do."""
        if old.is_matrix:
            return 0
        for digits in range(self.digits, MAX_DIGITS):
            old_text = format_significant(float(old.display_value), digits)
            if old_text != format_significant(float(new.display_value), digits):
                return digits
        return 0


def _describe_direction(old: float, new: float) -> str:
    if new == old:
        return "still"
    return "up from" if new > old else "down from"


def _get_value(node: ScalarNode) -> Value:
    assert node.value is not None
    return node.value
