"""The rules of the IR, each on its own, and the immutability of the stages' records."""

import dataclasses

import numpy as np
import pytest

from autograd import Value, explain
from autograd.lessons import analysis, ir
from autograd.lessons.ir import array_indices, patterns, selection
from autograd.lessons.ir.draft import UNNAMED, DraftGraph, DraftNode
from autograd.lessons.ir.name_allocator import NameAllocator, choose_letter, claim_name
from autograd.lessons.options import View, validate_integer
from autograd.lessons.symbolic import Name, Symbol
from nn import MLP, cross_entropy


def make_context(output):
    """Return the context of the selection rules, with nothing inlined yet."""
    source = analysis.analyze_source([output], analysis.ScopeSnapshot())
    return selection.SelectionContext(
        source=source,
        network=analysis.detect_network(source),
        required=frozenset([output]),
        penalties=frozenset(),
        long_loss_terms=patterns.find_long_loss_terms(source),
        shared_statements=patterns.find_shared_statements(source),
        inlined={},
    )


def test_each_display_rule_matches_its_own_kind_of_node():
    x = Value(2)
    shared = x * 3
    output = shared * shared.sin() + x.tanh()
    context = make_context(output)
    product, activation = output.inputs

    def list_matches(node):
        return [rule.__name__ for rule, _ in selection.DISPLAY_RULES if rule(node, context)]

    assert list_matches(shared) == ["has_user_name", "is_shared", "has_shared_sibling"]
    assert list_matches(activation) == ["is_activation_result"]
    assert list_matches(product) == []
    assert not selection.should_display(product, context)
    assert selection.choose_fallback_name(activation, context) == "a"


@pytest.mark.parametrize(("term_count", "is_long"), [(6, False), (7, True)])
def test_a_loss_is_long_from_its_seventh_term(term_count, is_long):
    terms = [(Value(index) - 1) ** 2 for index in range(term_count)]
    context = make_context(sum(terms) / term_count)
    assert context.long_loss_terms == (set(terms) if is_long else set())


def test_a_sum_that_multiplies_another_value_is_not_the_loss():
    terms = [(Value(index) - 1) ** 2 for index in range(9)]
    assert not make_context(sum(terms) * Value(2)).long_loss_terms


def make_allocator(count):
    symbols = [Symbol(UNNAMED, float(index)) for index in range(count)]
    graph = DraftGraph(
        nodes={symbol: DraftNode(symbol=symbol, role=ir.NodeRole.LEAF) for symbol in symbols},
        outputs=(),
        layers=(),
        composite_calls={},
        probability_groups=(),
        companion_groups=(),
        hidden_variables=frozenset(),
    )
    return NameAllocator(graph, first_index=1), symbols


def test_nodes_that_share_a_name_are_numbered_and_keep_their_first_name():
    allocator, symbols = make_allocator(3)
    allocator.assign(dict.fromkeys(symbols[:2], Name("h")))
    allocator.assign(dict.fromkeys(symbols, Name("h", "1")))
    assert [str(allocator.names[symbol]) for symbol in symbols] == ["h₁", "h₂", "h₁′"]


@pytest.mark.parametrize(("held", "expected"), [(0.0, "x"), (5, "x′"), (10**400, "x′")])
def test_a_variables_name_is_free_only_for_its_own_number(held, expected):
    allocator, [symbol] = make_allocator(1)
    allocator.reserve_variable("x", held)
    allocator.assign({symbol: Name("x")})
    assert str(allocator.names[symbol]) == expected


def test_a_letter_or_a_name_that_is_taken_is_avoided():
    assert [choose_letter("y", taken) for taken in ("", "y")] == [Name("y"), Name("t")]
    assert str(claim_name(Name("η"), {"η", "η′"})) == "η′′"


@pytest.mark.parametrize(
    ("match", "numbers", "expected"),
    [
        (array_indices.match_in_order, [4, 7, 4, 9] * 2, [0, 1, 2, 3] * 2),
        (array_indices.match_in_order, [4, 7], []),
        (array_indices.match_sliding_window, [4, 7, 7, 4, 4, 9], [0, 1, 1, 2, 2, 3]),
        (array_indices.match_sliding_window, [4, 7, 7, 4, 4, 8], []),
        (array_indices.match_distinct_items, [9, 7], [3, 1]),
        (array_indices.match_distinct_items, [9, 4], []),
    ],
)
def test_finding_the_indices_of_numbers(match, numbers, expected):
    assert match(numbers, np.array([4.0, 7, 4, 9])) == [(index,) for index in expected]


def test_the_matrix_stages_change_no_earlier_record():
    loss = cross_entropy(MLP(2, [2, 2], seed=0)([1, 2]), 0)
    source = analysis.analyze_source([loss], analysis.ScopeSnapshot())
    structure = analysis.detect_structure(source, is_network_requested=True)
    selected = ir.select_display_nodes(source, structure, View.LAYERS)
    draft = ir.build_draft_graph(source, structure.network, selected, View.LAYERS)
    names = ir.assign_names(draft, source)
    scalar_graph = ir.apply_names(draft, names)
    graph = ir.group_into_matrices(scalar_graph, structure.network, names, ())
    gradients = ir.differentiate_graph(graph)
    outgoing, contained = dict(gradients.outgoing), dict(graph.containing_matrices)
    final_graph, _ = ir.differentiate_matrices(graph, gradients, names, {})

    assert len(final_graph.matrices) == len(graph.matrices) + 1  # the targets, y
    assert (gradients.outgoing, graph.containing_matrices) == (outgoing, contained)
    assert not scalar_graph.containing_matrices
    assert {symbol.name for symbol in draft.nodes} == {UNNAMED}


def test_nodes_and_steps_are_frozen(chain):
    step = explain(chain.L)._lesson.steps[-1]
    for record, field in [(step, "number"), (step.node, "formula"), (step.edge, "index")]:
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(record, field, None)


@pytest.mark.parametrize("number", [3, 3.0, np.int64(3)])
def test_an_integer_may_have_any_numeric_type(number):
    result = validate_integer(number, "digits", 1, 15)
    assert result == 3 and type(result) is int


@pytest.mark.parametrize("number", [0, 16, 2.5, "3", None, float("nan"), Value(3), np.ones(2)])
def test_any_other_number_is_refused_by_name(number):
    with pytest.raises(ValueError, match="digits must be an integer from 1 to 15, got "):
        validate_integer(number, "digits", 1, 15)
