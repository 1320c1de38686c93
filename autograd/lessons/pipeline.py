"""Build a lesson from a graph. Only this file knows the order of the stages.

Each stage takes immutable records and returns a new one.
"""

import numpy as np

from autograd.extend import pause_garbage_collector

from . import analysis, ir, steps
from .options import LessonOptions, View
from .symbolic import Printer


@np.errstate(all="ignore")  # a formula may overflow where the engine's arithmetic does not
@pause_garbage_collector()
def build_lesson(options: LessonOptions, scope: analysis.ScopeSnapshot) -> steps.Lesson:
    """Return the lesson on `options.outputs`, with names from the variables in `scope`."""
    # What the user's program says, and what it computes.
    source = analysis.analyze_source(options.outputs, scope)
    view = options.view or ir.choose_view(source)
    shows_neurons = view in (View.NETWORK, View.LAYERS)
    structure = analysis.detect_structure(source, options.targets, shows_neurons)

    # The graph to show.
    selected = ir.select_display_nodes(source, structure, view, options.targets)
    draft = ir.build_draft_graph(source, structure.network, selected, view)
    names = ir.assign_names(draft, source)
    graph = ir.apply_names(draft, names)
    targets = steps.find_gradient_targets(graph, options)
    if view is View.LAYERS:
        try:
            graph = ir.group_into_matrices(graph, structure.network, names, options.targets)
        except ir.NotLayersError as error:
            if options.view is View.LAYERS:
                raise ir.NotLayersError(error.reason, steps.suggest_lost_relu(source)) from None
            view = View.NETWORK

    # Its gradients.
    logits = structure.logit_gradients
    gradients = ir.differentiate_graph(graph) if options.has_gradients else ir.GradientTable()
    if view is View.LAYERS and options.has_gradients:
        graph, gradients = ir.differentiate_matrices(graph, gradients, names, logits)

    # The steps.
    forward = steps.generate_forward_steps(graph)
    backward = steps.generate_backward_steps(
        graph, gradients, targets, logits, options.digits, first_number=len(forward) + 1
    )
    passes = forward + backward
    updates = steps.generate_update_steps(source, graph, gradients, targets, options, passes)
    return steps.Lesson(
        view=view,
        printer=Printer(options.digits),
        graph=graph,
        gradients=gradients,
        steps=passes + updates,
        index=steps.index_steps(passes + updates, graph.outputs[0], gradients),
        wrt_nodes=targets.wrt,
        updated_nodes=targets.updated,
    )
