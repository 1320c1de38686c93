"""The rules that read a user's code and recognise a graph's structure, each on its own."""

import numpy as np
import pytest

from autograd import Value, define_op, maximum
from autograd.lessons.analysis import (
    MAX_EDGE_COUNT,
    CompositeOp,
    NamePriority,
    ScopeSnapshot,
    analyze_source,
    detect_network,
    find_stack_defect,
    get_composite_op,
    reevaluate_graph,
)
from autograd.lessons.analysis.activations import (
    find_activation_ops,
    find_written_out_activations,
    trace_origins,
)
from autograd.lessons.analysis.bytecode import analyze_code
from autograd.lessons.analysis.cross_entropy import detect_cross_entropy
from autograd.lessons.analysis.network import ends_weighted_sum, is_nn_neuron
from autograd.lessons.analysis.value_graph import build_value_graph
from nn import MLP, softmax, squared_error

create_values = np.vectorize(Value, otypes=[object])


def find_operation(source, operator, is_outer=True):
    analysis = analyze_code(compile(source, "<test>", "exec"), is_outer)
    return next(each for each in analysis.statements.values() if each.operator == operator)


@pytest.mark.parametrize(
    ("source", "operator", "operand_names", "target"),
    [
        ("h = w * x", "*", ["w", "x"], "h"),
        ("L += e", "+", ["L", "e"], "L"),
        ("h = W[1][2] * self.b", "*", ["W[1][2]", "b"], "h"),
        ("h = W[i] * X.T", "*", ["W", "X"], "h"),
        ("h = p['w'] * v.data", "*", ["w", ""], "h"),
        ("h = (w + 1).tanh()", "tanh", [""], "h"),
        ("h = maximum(a, b)", "maximum", ["a", "b"], "h"),
        ("s, d = a + b, a - b", "-", ["a", "b"], "d"),
        ("_ = -w", "-", ["w"], ""),
    ],
)
def test_bytecode_names(source, operator, operand_names, target):
    statement = find_operation(source, operator)
    assert [operand.name for operand in statement.operands] == operand_names
    assert statement.target.name == target


def test_name_priorities_in_a_function_that_has_returned():
    def add_products(weight, inputs):
        total = 0
        for item in inputs:
            total = total + weight * item
        return total

    priorities = analyze_code(add_products.__code__, is_outer=False).priorities
    assert priorities["weight"] is NamePriority.PARAMETER
    assert priorities["total"] is NamePriority.HELPER
    assert priorities["item"] is NamePriority.LOOP


def test_partial_sums_have_no_name():
    w = Value(2)
    totals = []
    loss = w * 1
    for x in (1, 2):
        loss += w * x
        totals.append(loss)
    source = analyze_source([loss], ScopeSnapshot())
    assert totals[0] in source.code.partial_results
    assert totals[0] not in source.variables
    assert source.variables[loss].name == "loss"
    assert source.code.is_accumulation(loss)


def test_graph_keeps_the_numbers_of_the_forward_pass():
    w = Value(2)
    loss = w * 3
    w.data = 5
    assert build_value_graph([loss]).numbers == {w: 2, loss: 6}
    with pytest.raises(ValueError, match="holds both 2 and 5"):
        build_value_graph([loss + w])


def test_graph_size_limit():
    w = Value(1)
    total = sum([w] * (MAX_EDGE_COUNT // 2), w)
    build_value_graph([total])
    with pytest.raises(ValueError, match="more than 10,000 edges"):
        build_value_graph([total + 1])


def test_softmax_reads_its_logits_directly():
    logits = [Value(1), Value(2)]
    probability = softmax(logits)[0]
    graph = build_value_graph([probability])
    assert graph.nodes == [probability]
    assert list(graph.inputs[probability]) == logits


def test_reevaluation_changes_no_value():
    w = Value(2)
    loss = w * w
    evaluation = reevaluate_graph([loss], {w: 3.0})
    assert (evaluation.numbers[loss], evaluation.local_grads[loss]) == (9, (3, 3))
    assert (w.data, loss.data) == (2, 4)


def test_users_op_is_not_a_composite_op():
    impostor = define_op("squared_error", lambda m, x: x * x, lambda m, out, x: [2 * x])
    assert get_composite_op(impostor(Value(1))) is None
    assert get_composite_op(squared_error(Value(1), 0)) is CompositeOp.SQUARED_ERROR


def test_origin_is_the_only_sum_that_a_node_depends_on():
    first, second = Value(1) * 2, Value(3) * 4
    square = first * first
    rectified = maximum(Value(0), second)
    graph = build_value_graph([square + rectified])
    expected = {first: first, second: second, square: first, rectified: second}
    assert trace_origins([first, second], graph) == expected


def test_activation_op_must_be_the_only_user():
    private, shared = Value(1) * 2, Value(3) * 4
    activation = private.relu()
    graph = build_value_graph([activation + shared.relu() + shared])
    assert find_activation_ops([private, shared], graph) == {private: activation}


def test_written_out_activation_is_the_node_that_completes_it():
    z = Value(1) * 2
    activation = 1 / (1 + (-z).exp())
    graph = build_value_graph([(activation * 1) ** 2])
    assert find_written_out_activations(trace_origins([z], graph)) == {z: activation}


def test_plain_number_is_not_a_bias():
    first, second = Value(1) * 2, Value(3) * 4
    graph = build_value_graph([(first + 1) * (second + Value(1))])
    assert ends_weighted_sum(first, graph)
    assert not ends_weighted_sum(second, graph)


def test_layers_of_an_mlp():
    model = MLP(2, [3, 1], "tanh", seed=0)
    loss = squared_error(model([1, 2]), 0)
    network = detect_network(analyze_source([loss], ScopeSnapshot()))
    hidden, output = network.layers
    assert network.parameters == set(model.parameters())
    assert [h.op for h in hidden.activations[0]] == ["tanh"] * 3
    assert (hidden.inputs, output.inputs) == (((1, 2),), hidden.activations)
    assert is_nn_neuron(output.preactivations[0][0])
    assert not is_nn_neuron(loss)
    assert find_stack_defect(network.layers) == ""
    assert "layer 2" in find_stack_defect([hidden, hidden])
    assert "themselves computed" in find_stack_defect([output])
    assert "no weighted sums" in find_stack_defect([])


def test_next_layer_defines_an_unknown_activation():
    hidden = (create_values([[1, 2], [3, 4]]) @ [1, -2]) ** 3
    [output] = create_values([[5, 6]]) @ hidden
    layers = detect_network(analyze_source([output], ScopeSnapshot())).layers
    assert layers[0].activations == (tuple(hidden),)


def test_single_neuron_is_a_layer_only_on_request():
    source = analyze_source([Value(1) * 2 + Value(3)], ScopeSnapshot())
    assert detect_network(source).layers == []
    assert len(detect_network(source, is_requested=True).layers) == 1


def test_binary_cross_entropy_is_detected_by_its_gradient():
    z = Value(0)
    p = 1 / (1 + (-z).exp())
    loss = -2 * (0.25 * p.log() + 0.75 * (1 - p).log())
    assert detect_cross_entropy(build_value_graph([loss])) == {z: (2, 0.5, 0.25, True)}
    assert detect_cross_entropy(build_value_graph([p.log() ** 2])) == {}


def test_shifted_softmax_is_detected_at_its_logits():
    logits = [Value(3), Value(3)]
    exponentials = [(z - 3).exp() for z in logits]
    loss = -(exponentials[1] / sum(exponentials)).log()
    expected = {logits[0]: (1, 0.5, 0, False), logits[1]: (1, 0.5, 1, False)}
    assert detect_cross_entropy(build_value_graph([loss])) == expected
