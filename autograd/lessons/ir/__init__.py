"""The intermediate representation of a lesson: a named graph with its gradients.

The records are in nodes.py, graph.py and edges.py. The stages, in order:

    views.py              chooses the view, if the user did not
    selection.py          chooses the Values that get a node, with the help of patterns.py
    builder.py            writes their formulas, as the draft of draft.py
    naming.py             names the nodes, from user_names.py and layer_names.py
    matrices.py           groups layers into matrices, for the layer view
    differentiation.py    adds the scalar edges and gradients
    matrix_gradients.py   adds those of the matrices
"""

from .builder import build_draft_graph
from .differentiation import differentiate_graph
from .edges import ActivationGradient, Edge, GradientTable, MatrixGradient, ScalarEdge
from .graph import DisplayGraph, is_relu_off
from .matrices import NotLayersError, group_into_matrices
from .matrix_gradients import differentiate_matrices
from .name_allocator import claim_name
from .naming import NameTable, apply_names, assign_names
from .nodes import (
    MatrixLayer,
    MatrixNode,
    Node,
    NodeRole,
    ScalarLayer,
    ScalarNode,
    Table,
    flatten_table,
    map_table,
)
from .selection import select_display_nodes
from .views import choose_view

__all__ = [
    "ActivationGradient",
    "DisplayGraph",
    "Edge",
    "GradientTable",
    "MatrixGradient",
    "MatrixLayer",
    "MatrixNode",
    "NameTable",
    "Node",
    "NodeRole",
    "NotLayersError",
    "ScalarEdge",
    "ScalarLayer",
    "ScalarNode",
    "Table",
    "apply_names",
    "assign_names",
    "build_draft_graph",
    "choose_view",
    "claim_name",
    "differentiate_graph",
    "differentiate_matrices",
    "flatten_table",
    "group_into_matrices",
    "is_relu_off",
    "map_table",
    "select_display_nodes",
]
