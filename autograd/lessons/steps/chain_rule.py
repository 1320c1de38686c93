"""A scalar gradient written out in full, with one product of local gradients for each path."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import islice

from ..ir import GradientTable, Node, ScalarEdge
from ..symbolic import (
    CHAIN_PRODUCT,
    SUM,
    Equation,
    Expr,
    MessagePart,
    Symbol,
    evaluate_arguments,
    find_sufficient_digits,
    make_call,
    make_result_constant,
    make_result_symbol,
)

MAX_PATH_COUNT = 24
_MAX_PATH_LENGTH = 12


def expand_chain_rule(
    node: Node, gradients: GradientTable, digits: int, max_path_count: int = MAX_PATH_COUNT
) -> list[MessagePart]:
    """Return lines such as ∂L/∂w₁ = ∂L/∂ŷ × ∂ŷ/∂h × ∂h/∂w₁, for a scalar `node`.

    If the paths are too many or too long, the products start from stored gradients instead.
    """
    gradient = gradients.symbols[node]
    edges = gradients.get_scalar_incoming(node)
    if not edges:
        return [t"{Equation(gradient)}: the backward pass starts here"]
    paths = list(islice(_find_paths(node, gradients, _MAX_PATH_LENGTH), max_path_count + 1))
    if len(paths) <= max_path_count and all(path[0].starts_at_output for path in paths):
        terms_name = "paths"
        products = list(map(_multiply_local_gradients, paths))
    else:
        terms_name = "uses, each with a stored gradient"
        products = [edge.contribution_formula for edge in edges]
    if len(products) == 1:
        return [Equation(gradient, products[0])]
    heading = t"{gradient} is a sum over {len(products)} {terms_name}:"
    return [heading, *_sum_products(gradient, products, edges, digits)]


def _sum_products(
    gradient: Symbol, products: Sequence[Expr], edges: Sequence[ScalarEdge], digits: int
) -> Iterator[MessagePart]:
    """Yield a line for each product, and then one that adds their results."""
    total = evaluate_arguments(make_call(SUM, *products))
    digits = find_sufficient_digits(total, gradient, digits) or digits
    direct_names = {
        edge.local_formula: edge.local_symbol.name for edge in edges if edge.starts_at_output
    }
    for number, product in enumerate(products, 1):
        name = direct_names.get(product)
        result = make_result_symbol(name, product) if name else make_result_constant(product)
        yield t"path {number}: {Equation(result, product, min_digits=digits)}"
    yield Equation(gradient, total, symbolic_formula=gradient)


def _multiply_local_gradients(path: Sequence[ScalarEdge]) -> Expr:
    if len(path) == 1:
        return path[0].local_formula
    factors: list[Expr] = [edge.local_symbol for edge in path]
    return reduce(partial(make_call, CHAIN_PRODUCT), factors)


def _find_paths(
    node: Node, gradients: GradientTable, max_length: int
) -> Iterator[list[ScalarEdge]]:
    """Yield each path from the output back to `node`, truncated to its last `max_length` edges."""
    edges = gradients.get_scalar_incoming(node)
    if not edges or max_length == 0:
        yield []
        return
    for edge in edges:
        for path in _find_paths(edge.source, gradients, max_length - 1):
            yield [*path, edge]
