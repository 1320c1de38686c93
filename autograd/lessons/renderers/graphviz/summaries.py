"""The captions that are about a whole lesson, and not about one step."""

from collections.abc import Sequence

from ...ir import Node, ScalarEdge
from ...options import View
from ...steps import EdgeStep, LessonStep, MatrixStep
from ...symbolic import SUM, Equation, Expr, Message, MessagePart, make_call, make_given_equation
from ..text import format_givens
from .captions import Annotation, Caption, annotate_step, build_equation_caption
from .cells import wrap_text
from .current_grads import get_current_grad, has_grad, is_grad_mismatched
from .scene import Scene
from .styles import StyleName

_MAX_LISTED_COUNT = 3  # of the symbols that a title names
_MAX_GIVENS_LENGTH = 100  # in characters, for each line
_MIN_SUM_RATIO = 0.01  # of a sum to its largest term. Below it, the terms count as cancelling.


def build_problem_caption(scene: Scene) -> Caption:
    """State what the lesson computes, and from which numbers."""
    lesson = scene.lesson
    outputs = _list_symbols([node.symbol for node in lesson.graph.outputs], "outputs")
    title = t"Compute {outputs}"
    if lesson.wrt_nodes:
        gradients = [lesson.gradients.symbols[node] for node in lesson.wrt_nodes]
        title = t"{title}, then {_list_symbols(gradients, 'gradients')}"
    elif lesson.gradients.symbols:
        title = t"{title}, then its gradients"
    if lesson.updated_nodes:
        weights = [node.symbol for node in lesson.updated_nodes]
        title = t"{title}, and update {_list_symbols(weights, 'weights')}"
    givens = wrap_text(format_givens(lesson), _MAX_GIVENS_LENGTH)
    return Caption(scene.printer.format_message(title), remarks=givens.split("\n"))


def build_blank_caption(scene: Scene) -> Caption:
    """Return the instruction of a blank sheet, with the learning rate and number of updates."""
    lesson = scene.lesson
    remarks: list[MessagePart] = []
    if lesson.learning_rate:
        remarks.append(make_given_equation(lesson.learning_rate))
        if qualifier := lesson.steps[-1].qualifier:
            remarks.append(qualifier)
    return Caption("Fill in each ?", remarks=list(map(scene.printer.format_message, remarks)))


def build_current_grads_caption(scene: Scene) -> Caption:
    """Count the `.grad` fields that differ from one backward pass, and correct those that are set.

    A `.grad` of 0 is not corrected, since the student may be about to set it by hand.
    """
    lesson, printer = scene.lesson, scene.printer
    nodes = [node for node in lesson.graph.scalar_nodes if has_grad(lesson, node)]
    mismatched = [node for node in nodes if is_grad_mismatched(lesson, node)]
    if not mismatched:
        return Caption("Every .grad equals that of one backward pass")
    remarks: list[MessagePart] = []
    for node in mismatched:
        if grad := get_current_grad(node):
            expected = Equation(lesson.gradients.symbols[node])
            remarks.append(t"{node.symbol}.grad = {grad}, but {expected}")
    if zero_count := len(mismatched) - len(remarks):
        remarks.append(t"{zero_count} of them {'is' if zero_count == 1 else 'are'} still 0")
    title = f".grad differs from one backward pass in {len(mismatched)} of {len(nodes)} Values"
    return Caption(title, remarks=list(map(printer.format_message, remarks)))


def build_final_caption(scene: Scene) -> Caption:
    """Show the main idea of the finished picture: a sum over paths, or a reused gradient."""
    lesson = scene.lesson
    paths = max((_get_paths(scene, node) for node in lesson.graph.nodes), key=_score_paths)
    reuse_example = _find_reuse_example(scene)
    # In a network most inputs have several paths, so only a skip connection is worth showing.
    is_network = lesson.view in (View.NETWORK, View.LAYERS)
    prefers_sum = not is_network or any(edge.has_indirect_route for edge in paths)
    if len(paths) > 1 and (prefers_sum or not reuse_example):
        return _build_sum_caption(scene, paths)
    if reuse_example:
        return _build_reuse_caption(scene, reuse_example)
    outputs = [Equation(node.symbol) for node in lesson.graph.outputs]
    return Caption(scene.printer.format_message(outputs))


def _get_paths(scene: Scene, node: Node) -> list[ScalarEdge]:
    """Return the edges whose contributions the lesson adds up to the gradient of `node`."""
    if not scene.lesson.index.get_gradient_step(node):
        return []
    return scene.lesson.gradients.get_scalar_incoming(node)


def _score_paths(paths: Sequence[ScalarEdge]) -> tuple[bool, int]:
    """Prefer a sum whose terms do not cancel, since those need extra digits, then a longer one."""
    terms = [edge.chain_product.scalar for edge in paths]
    is_legible = len(terms) > 1 and abs(sum(terms)) >= _MIN_SUM_RATIO * max(map(abs, terms))
    return is_legible, len(terms)


def _build_sum_caption(scene: Scene, paths: Sequence[ScalarEdge]) -> Caption:
    gradient = paths[0].target_gradient
    annotations: dict[Expr, Annotation] = {gradient: Annotation(StyleName.NEW_GRADIENT)}
    terms: list[Expr] = []
    for edge in paths:
        annotations[edge.local_symbol] = Annotation(StyleName.LOCAL_GRADIENT, "local gradient")
        if edge.starts_at_output:
            terms.append(edge.local_symbol)
        else:
            terms.append(edge.chain_product)
            annotations[edge.upstream_gradient] = _annotate_stored(edge.source)
    title = scene.printer.format_message(t"{gradient} is the sum over {len(paths)} paths")
    equation = Equation(gradient, make_call(SUM, *terms))
    return build_equation_caption(scene, title, equation, annotations)


def _find_reuse_example(scene: Scene) -> LessonStep | None:
    """Return a step that gets a whole gradient from the most reused one, if there is any."""
    lesson = scene.lesson
    nodes = filter(scene.timeline.is_reused, lesson.graph.nodes)
    read_steps = max(map(lesson.index.get_read_steps, nodes), key=len, default=())
    steps = [lesson.steps[number - 1] for number in read_steps]
    whole_steps = [
        step for step in steps if not isinstance(step, EdgeStep) or step.edge.sibling_count == 1
    ]
    return max(whole_steps, key=_passes_through_activation, default=None)


def _build_reuse_caption(scene: Scene, example: LessonStep) -> Caption:
    lesson, node = scene.lesson, example.read_node
    assert node
    gradient = lesson.gradients.symbols[node]
    steps = [lesson.steps[number - 1] for number in lesson.index.get_read_steps(node)]
    results = _list_symbols([lesson.gradients.symbols[step.node] for step in steps], "gradients")
    title = t"{gradient} is computed once, and reused for {results}"
    annotations = annotate_step(scene, example) | {gradient: _annotate_stored(node)}
    title_text = scene.printer.format_message(title)
    return build_equation_caption(scene, title_text, example.equation, annotations)


def _annotate_stored(node: Node) -> Annotation:
    return Annotation(StyleName.UPSTREAM_GRADIENT, f"stored at {node.name}")


def _passes_through_activation(step: LessonStep) -> bool:
    return isinstance(step, MatrixStep) and step.activation_derivative is not None


def _list_symbols(symbols: Sequence[Expr], plural_noun: str) -> Message:
    """Return "a, b and c" or, for more symbols, their count and `plural_noun`."""
    if len(symbols) > _MAX_LISTED_COUNT:
        return t"{len(symbols)} {plural_noun}"
    *others, last = symbols
    return t"{others} and {last}" if others else t"{last}"
