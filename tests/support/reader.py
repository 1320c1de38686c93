"""Read printed working as a student would, with no help from the code that wrote it."""

import re
import unicodedata

import numpy as np
from numpy.testing import assert_allclose


class Matrix(np.ndarray):
    """An array for which `*`, which replaces juxtaposition, is the matrix product."""

    def __mul__(self, other):
        return to_number_or_matrix(self @ other if np.ndim(other) else np.multiply(self, other))


class Elementwise:
    """`a % Elementwise() % b` is a ⊙ b."""

    __array_ufunc__ = None

    def __rmod__(self, left):
        self.left = left
        return self

    def __mod__(self, right):
        return np.multiply(self.left, right)


def to_number_or_matrix(numbers):
    return float(np.ravel(numbers)[0]) if np.size(numbers) == 1 else np.array(numbers).view(Matrix)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


FUNCTIONS = {
    **{name: getattr(np, name) for name in ("exp", "sqrt", "sin", "cos", "tanh", "sign", "abs")},
    **{"ln": np.log, "logp": np.log1p, "σ": sigmoid, "max": np.maximum, "min": np.minimum},
    "ReLU": lambda x: np.maximum(x, 0),
    "ReLU_derivative": lambda x: 1.0 * (x > 0),
    "LeakyReLU": lambda x: np.where(x > 0, x, 0.01 * x)[()],
    "LeakyReLU_derivative": lambda x: np.where(x > 0, 1, 0.01)[()],
    "step": lambda x: 1.0 * (x > 0),
    "softmax": lambda z: np.exp(z - z.max(0)) / np.exp(z - z.max(0)).sum(0),
    "row_sums": lambda m: to_number_or_matrix(m.sum(axis=1, keepdims=True)),
    "Σ": lambda m: float(m.sum()),
    "Elementwise": Elementwise,
    "copy": lambda x: x,
    "wave": lambda a, b: a * np.sin(b),
    "table": lambda rows: to_number_or_matrix(np.array(rows, dtype=float)),
}
NAME = r"(?:[A-Za-z]\u0302|[A-Za-zŷℓα-ω][A-Za-z_]*)[₀-₉]*(?:,[₀-₉]+)*(?:⁽\S⁾)?′*(?:\[\d+\])?"
DERIVATIVE = rf"∂{NAME}/∂{NAME}"
SYMBOL = rf"(?:σ|g|tanh)′\({NAME}\)|{DERIVATIVE} (?:direct|via {NAME})|{DERIVATIVE}"
SYMBOL += rf"|(?:new |final )?{NAME}"
PREFIXES = r"^(Given|in full,|local gradient|starts from|path \d+:|this is .*?:"
PREFIXES += r"|this loss .*?probabilities|and the targets) "


def list_equations(text):
    """Yield the sides of each equation in `text`."""
    for line in text.splitlines():
        for clause in re.sub(r"^\s*(\d+\. )?", "", line).split("; "):
            clause = re.sub(r", (down from|up from|still) .*", "", re.sub(PREFIXES, "", clause))
            clause = clause.removesuffix(": the backward pass starts here")
            for piece in re.split(rf"(?<=[\d)\]]), (?=(?:new )?{NAME} = )", clause):
                if " = " in piece and not piece.startswith("your code"):
                    yield piece.split(" = ")


def convert_tables(text):
    """Rewrite matrices as calls of `table`. (a, b) is a column, unless it follows a function."""
    stack, result = [], list(text)
    for i, char in enumerate(text):
        if char in "([":
            stack.append((i, []))
        elif char == "," and text[i + 1] == " ":
            stack[-1][1].append(i)
        elif char in ")]":
            start, commas = stack.pop()
            if text[start : start + 2] == "[[":
                result[start], result[i] = "table([", "])"
            elif char == ")" and commas and not re.search("(max|min|wave)$", text[:start]):
                result[start], result[i] = "table([[", "]])"
                for comma in commas:
                    result[comma] = "], ["
    return "".join(result)


def evaluate_text(text, values):
    """Evaluate one side of an equation. In Wx, the split follows the longest name in `values`."""
    found = []

    def replace_symbol(match):
        word, after = match[0], text[match.end() :]
        if after.startswith("(") and (function := word.replace("′", "_derivative")) in FUNCTIONS:
            return function
        size = max((n for n in range(1, len(word) + 1) if word[:n] in values), default=0)
        assert size, f"{word} has no value in {text}"
        found.append(values[word[:size]])
        rest = re.sub(SYMBOL, replace_symbol, word[size:]) if word[size:] else ""
        return f"(found[{len(found) - 1 - bool(rest)}]){rest}"

    text = convert_tables(text.replace("log1p", "logp").replace("row sums", "row_sums"))
    text = re.sub(r"(?<=[\d½])(?=\(|(?!e[−\d])[A-Za-zŷℓα])", "*", text).replace("½", "0.5")
    text = re.sub(rf"(?<![\d.])(?:{SYMBOL}|σ)", replace_symbol, text)
    text = re.sub(r"(?<=[)ᵀ]) ?(?=\(|table)", "*", text).replace("ᵀ", ".T")
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", lambda up: "**" + unicodedata.normalize("NFKC", up[0]), text)
    text = text.translate(str.maketrans("−×·", "-**")).replace("^", "**")
    text = text.replace("⊙", "% Elementwise() %")
    with np.errstate(all="ignore"):
        return eval(text, {**FUNCTIONS, "found": list(map(_make_transposable, found))})


def _make_transposable(number):
    return np.float64(number) if np.size(number) == 1 else number


def list_stated_values(text):
    """Return each symbol with the number that the text states for it."""
    sides = [each for each in list_equations(text) if re.fullmatch(SYMBOL, each[0])]
    return [(first, evaluate_text(last, {})) for first, *_, last in sides]


def check_working(text, precise, entries=()):
    """Assert that every equation holds and no symbol has two values. Return the count checked.

    `precise` is the same working with more digits, which stands in for a reader who keeps them.
    `entries` has the single numbers that the text gives only within matrices.
    """
    values = dict(entries)
    for symbol, number in [*list_stated_values(precise), *list_stated_values(text)]:
        assert_allclose(number, values.setdefault(symbol, number), rtol=1e-3, err_msg=symbol)
    count = 0
    for *sides, last in list_equations(text):
        expected = evaluate_text(last, {})
        for side in (side for side in sides if "…" not in side):
            size = np.abs(expected).max()
            tolerance = 2e-4 if size == 0 else 2e-3 * size  # rounded terms cannot cancel exactly
            found = evaluate_text(side, values)
            assert np.shape(found) in ((), np.shape(expected)), sides
            assert_allclose(
                found, expected, atol=tolerance, equal_nan=False, err_msg=f"{side} in {sides}"
            )
            count += 1
    return count
