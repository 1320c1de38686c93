"""The edges of a scene, and how each one looks at each time."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

from ...ir import Node
from .cells import Track
from .scene import Arrow, EdgeState, SceneEdge, SceneNode, SceneNodeKind
from .styles import StyleName
from .timeline import SceneMode, Timeline

# For an input and the scene node that uses it, the scene nodes on the way there. An input with no
# route is joined to its user by a single edge.
type Routes = dict[tuple[Node, SceneNode], list[SceneNode]]


def build_edges(
    timeline: Timeline, scene_nodes: Mapping[Node, SceneNode], routes: Routes
) -> list[SceneEdge]:
    """Return one edge for each pair of scene nodes that the route of some input joins."""
    lesson = timeline.lesson
    shows_backward_pass = timeline.mode is not SceneMode.CURRENT_GRADS
    backward_steps = defaultdict[tuple[SceneNode, SceneNode], set[int]](set)
    for node, scene_node in scene_nodes.items():
        edges = lesson.gradients.get_outgoing(node)
        step_numbers = {edge.target: lesson.index.get_edge_step(edge) for edge in edges}
        for input_node in [*lesson.graph.get_inputs(node), *step_numbers]:
            if input_node not in scene_nodes:
                continue
            step_number = step_numbers.get(input_node, 0) if shows_backward_pass else 0
            route = routes.get((input_node, scene_node), [scene_nodes[input_node]])
            for pair in pairwise(dict.fromkeys([*route, scene_node])):
                backward_steps[pair].add(step_number)
    return [
        SceneEdge(f"e{index}", tail, head, _make_track(timeline, tail, head, steps - {0}))
        for index, ((tail, head), steps) in enumerate(backward_steps.items())
    ]


def _make_track(
    timeline: Timeline, tail: SceneNode, head: SceneNode, backward_steps: set[int]
) -> Track[EdgeState]:
    """An edge points forward until the first of `backward_steps` has gone back along it."""
    ends_at_box = head.kind is SceneNodeKind.BOX and tail.kind is not SceneNodeKind.WEIGHT_LABEL
    forward_arrow = Arrow.FORWARD if ends_at_box else Arrow.NONE
    back_arrow = Arrow.NONE if tail.kind is SceneNodeKind.EDGE_LABEL else Arrow.BACK
    output = head.neuron_output
    event_times = list(backward_steps)
    if output:
        index = timeline.lesson.index
        event_times += [index.get_forward_step(output), *index.get_updates(output)]

    def get_state(time: int) -> EdgeState:
        if time in backward_steps:
            return EdgeState(back_arrow, StyleName.ACTIVE)
        if output and _is_neuron_off(timeline, output, time):
            return EdgeState(Arrow.NONE, StyleName.OFF)
        if timeline.is_known(min(backward_steps, default=0), time):
            return EdgeState(back_arrow, StyleName.DONE)
        return EdgeState(forward_arrow, StyleName.IDLE)

    return timeline.make_track(get_state, event_times)


def _is_neuron_off(timeline: Timeline, output: Node, time: int) -> bool:
    is_computed = time >= timeline.lesson.index.get_forward_step(output)
    return is_computed and timeline.lesson.is_relu_off(output, timeline.get_value_time(time))
