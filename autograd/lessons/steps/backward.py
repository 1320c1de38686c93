"""The backward pass: one step for each scalar edge, and one for each matrix."""

from collections.abc import Mapping

from autograd.extend import Value

from ..analysis import LogitGradient
from ..ir import DisplayGraph, GradientTable, MatrixNode, Node, ScalarEdge, ScalarNode
from ..symbolic import (
    CHAIN_PRODUCT,
    SUM,
    CallKind,
    Equation,
    Expr,
    FunctionDerivative,
    Message,
    MessagePart,
    make_call,
)
from . import notes
from .chain_rule import expand_chain_rule
from .index import StepIndexBuilder
from .records import EdgeStep, Label, LabelRole, LessonStep, MatrixStep
from .targets import GradientTargets


def generate_backward_steps(
    graph: DisplayGraph,
    gradients: GradientTable,
    targets: GradientTargets,
    logit_gradients: Mapping[Value, LogitGradient],
    digits: int,
    first_number: int,
) -> tuple[LessonStep, ...]:
    """Visit the nodes in reverse order, and emit the steps for the gradients that are required."""
    if not gradients.symbols:
        return ()
    required = find_required_nodes(graph, gradients, targets)
    scalar_notes = notes.describe_cross_entropies(graph, gradients, logit_gradients)
    writer = _BackwardWriter(graph, gradients, targets, scalar_notes, digits, first_number)
    for node in reversed(graph.nodes):
        if isinstance(node, MatrixNode) and node in required and not gradients.get_incoming(node):
            writer.add_matrix_steps(node)  # it holds the output
        for edge in gradients.get_outgoing(node):
            if edge.target not in required:
                continue
            if isinstance(edge, ScalarEdge):
                writer.add_edge_step(edge)
            elif edge.is_last and isinstance(edge.target, MatrixNode):
                writer.add_matrix_steps(edge.target)
    return tuple(writer.steps)


def find_required_nodes(
    graph: DisplayGraph, gradients: GradientTable, targets: GradientTargets
) -> set[Node]:
    """Return the shown nodes whose gradients get steps: the targets, and all that those read."""
    required: set[Node]
    if targets.wrt:
        required = {graph.get_matrix(node) or node for node in (*targets.wrt, *targets.updated)}
    else:
        required = {n for n in graph.nodes if not n.formula and gradients.get_incoming(n)}
    read_symbols = {
        edge.upstream_gradient
        for node in targets.wrt
        for edge in gradients.get_scalar_incoming(node)
    }
    for node in graph.nodes:
        # A matrix's formula may bypass the gradient of a scalar that uses it, as δ = p − y does.
        feeds_required_node = any(
            edge.target in required and (isinstance(edge, ScalarEdge) or node.symbol.is_matrix)
            for edge in gradients.get_outgoing(node)
        )
        if feeds_required_node or gradients.symbols.get(node) in read_symbols:
            required.add(node)
        if node in required and node in gradients.matrix_gradients:
            read_symbols.update(gradients.matrix_gradients[node].formula.find_symbols())
    # The gradient of an activation's output is computed within the step for δ.
    activations = filter(None, map(gradients.get_activation, required))
    return required - {activation.output for activation in activations}


class _BackwardWriter:
    """Collects backward steps, each of which cites the earlier steps that it reads."""

    def __init__(
        self,
        graph: DisplayGraph,
        gradients: GradientTable,
        targets: GradientTargets,
        scalar_notes: Mapping[Node, Message],
        digits: int,
        first_number: int,
    ) -> None:
        self.steps: list[LessonStep] = []
        self._gradients = gradients
        self._wrt = frozenset(targets.wrt)
        self._scalar_notes = scalar_notes  # for the step that completes a node's gradient
        self._digits = digits
        self._first_number = first_number
        self._index_builder = StepIndexBuilder(gradients)
        self._index_builder.add_seed(graph.outputs[0], first_number - 1)
        self._index = self._index_builder.index

    def add_edge_step(self, edge: ScalarEdge) -> None:
        """Add the step that passes a gradient along `edge`."""
        local = edge.local_formula
        upstream = edge.upstream_gradient
        formula: Expr = make_call(CHAIN_PRODUCT, upstream, local)
        question_formula = formula
        labels = {local: Label(LabelRole.LOCAL_GRADIENT)}
        read_node: Node | None = edge.source
        origin: Message | None
        if not edge.starts_at_output:
            formula = edge.chain_product
            title, origin = self._describe_read(edge.source)
            origin = t"{origin}; local gradient {Equation(edge.local_symbol, local)}"
            labels = {edge.local_symbol: Label(LabelRole.LOCAL_GRADIENT)}
        elif not self.steps:
            title = t"start from {upstream}"
            origin = t"starts from {Equation(upstream)}"
            labels[upstream] = Label(LabelRole.SEED)
        else:  # ∂L/∂L = 1 is written out only once
            formula = local
            title = t"differentiate {edge.source.symbol}"
            origin = read_node = None

        equation = Equation(edge.contribution, formula)
        qualifier = None
        if edge.sibling_count > 1:
            title = t"{title}; {notes.describe_path_number(edge)}"
            qualifier = notes.describe_path(edge)
            labels[edge.contribution] = Label(LabelRole.CONTRIBUTION)
        if edge.sibling_count > 1 and edge.is_last:
            siblings = self._gradients.get_scalar_incoming(edge.target)
            earlier = {each.contribution: self._label_edge_step(each) for each in siblings[:-1]}
            equation = Equation(
                edge.target_gradient,
                make_call(SUM, *earlier, formula),
                symbolic_formula=make_call(SUM, *(each.contribution_formula for each in siblings)),
                shows_arguments=True,
            )
            question_formula = make_call(SUM, *earlier, question_formula)
            labels |= earlier.items()

        self._add_step(
            EdgeStep(
                number=self._get_next_number(),
                title=title,
                node=edge.target,
                equation=equation,
                question_formula=question_formula,
                labels=self._make_common_labels(equation, read_node) | labels,
                read_node=read_node,
                origin=origin,
                qualifier=qualifier,
                notes=tuple(self._make_edge_notes(edge)),
                edge=edge,
            )
        )

    def add_matrix_steps(self, matrix: MatrixNode) -> None:
        """Add the step for the gradient of `matrix`, and those for single entries in `wrt`."""
        step = self._make_matrix_step(matrix)
        self._add_step(step)
        for each in filter(None, [matrix, step.activation_node]):
            entries = [entry for entry in each.entries if entry in self._wrt]
            if len(entries) == len(each.entries):
                continue
            for entry in entries:
                for edge in self._gradients.get_scalar_incoming(entry):
                    self.add_edge_step(edge)

    def _make_matrix_step(self, matrix: MatrixNode) -> MatrixStep:
        gradient = self._gradients.matrix_gradients[matrix]
        activation = gradient.activation
        equation = Equation(self._gradients.symbols[matrix], gradient.formula)
        read_node = self._find_read_node(activation.output if activation else matrix, equation)
        title = t"start with {equation.result}, at the outputs"
        origin = None
        if read_node:
            title, origin = self._describe_read(read_node)
            title = t"{title} for {equation.result}"
        derivatives = list(filter(_is_activation_derivative, gradient.formula.walk()))
        labels = dict.fromkeys(derivatives, Label(LabelRole.LOCAL_GRADIENT))
        return MatrixStep(
            number=self._get_next_number(),
            title=title,
            node=matrix,
            equation=equation,
            question_formula=gradient.formula,
            labels=self._make_common_labels(equation, read_node) | labels,
            read_node=read_node,
            origin=origin,
            notes=tuple(notes.describe_matrix_gradient(gradient, self._gradients)),
            definitions=activation.get_definitions() if activation else {},
            activation_node=activation.output if activation else None,
            activation_derivative=derivatives[-1] if activation and derivatives else None,
        )

    def _find_read_node(self, matrix: MatrixNode, equation: Equation) -> Node | None:
        """Return the last user of `matrix` whose gradient occurs in `equation`."""
        symbols = set(equation.formula.find_symbols() if equation.formula else ())
        users = [edge.source for edge in reversed(self._gradients.get_incoming(matrix))]
        return next((user for user in users if self._gradients.symbols.get(user) in symbols), None)

    def _make_edge_notes(self, edge: ScalarEdge) -> list[MessagePart]:
        blocked = edge.target.symbol if edge.local_symbol.scalar == 0 else None
        remarks: list[MessagePart] = [*notes.describe_branches(edge.calls, blocked)]
        if not edge.is_last:
            return remarks
        if edge.target in self._scalar_notes:
            remarks.append(self._scalar_notes[edge.target])
        if edge.target in self._wrt and self._has_indirect_path(edge.target):
            first, *rest = expand_chain_rule(edge.target, self._gradients, self._digits)
            remarks += [t"in full, {first}", *rest]
        return remarks

    def _has_indirect_path(self, node: ScalarNode) -> bool:
        return not all(edge.starts_at_output for edge in self._gradients.get_scalar_incoming(node))

    def _describe_read(self, node: Node) -> tuple[Message, Message]:
        """Return the title and the origin of a step that reads the stored gradient of `node`."""
        gradient = self._gradients.symbols[node]
        verb = "reuse" if self._index.get_read_steps(node) else "use"
        step_number = self._index.get_gradient_step(node)
        return t"{verb} {gradient}", t"{verb}s {gradient}, stored in step {step_number}"

    def _make_common_labels(self, equation: Equation, read_node: Node | None) -> dict[Expr, Label]:
        labels = {equation.result: Label(LabelRole.RESULT)}
        if read_node:
            label = Label(LabelRole.EARLIER_RESULT, self._index.get_gradient_step(read_node))
            labels[self._gradients.symbols[read_node]] = label
        return labels

    def _label_edge_step(self, edge: ScalarEdge) -> Label:
        return Label(LabelRole.EARLIER_RESULT, self._index.get_edge_step(edge))

    def _get_next_number(self) -> int:
        return self._first_number + len(self.steps)

    def _add_step(self, step: LessonStep) -> None:
        self.steps.append(step)
        self._index_builder.add_step(step)


def _is_activation_derivative(expr: Expr) -> bool:
    return expr.kind is CallKind.RELU_DERIVATIVE or isinstance(expr.name, FunctionDerivative)
