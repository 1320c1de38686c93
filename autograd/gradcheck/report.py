"""What `gradcheck` returns, and how it prints."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from autograd.utils.console import to_printable

from .verdicts import DerivativeCheck, Verdict

_ADVICE_BY_VERDICT = {
    "ok": "",
    "kink": "f, or an op in it, has a corner or a jump here. For a full check, try a point nearby.",
    "rounding": "Rounding error hides this gradient. Try numbers that are closer to 1, in float64.",
    "edge": "f is undefined on one side of this point. Try one further inside.",
    "unused": "f does not use this Value.",
}


class Row(NamedTuple):
    """The check of one Value, or of the worst element of one array."""

    name: str
    backprop: float  # the analytical derivative
    numeric: float
    error: float  # their difference, relative to `backprop` unless that is 0
    verdict: Verdict
    hint: str = ""  # the mistake in a wrong gradient, if it can be told


def create_row(name: str, check: DerivativeCheck, hint: str) -> Row:
    numeric = check.numerical.value
    error = abs(numeric - check.analytical) / (abs(check.analytical) or 1)
    return Row(name, check.analytical, numeric, error, check.verdict, hint)


@dataclass(frozen=True)
class Report:
    """A row for each input. It prints as a table, and is true unless a gradient is wrong."""

    rows: list[Row]
    # The advice to print if a row is wrong. Pickles hold this name.
    if_wrong: str = "Check the slope rules, and any .data or .detach() on the way from the input."

    def __bool__(self) -> bool:
        return all(row.verdict != "wrong" for row in self.rows)

    def __repr__(self) -> str:
        lines = [*self._format_headline(), *self._format_table(), *self._format_totals()]
        return to_printable("\n".join(lines))

    def _format_headline(self) -> list[str]:
        """Sum up the worst wrong row. pytest cuts a failing `assert`, but keeps the start."""
        wrong_rows = [row for row in self.rows if row.verdict == "wrong"]
        if not wrong_rows:
            return []
        row = max(wrong_rows, key=lambda row: abs(row.backprop - row.numeric))
        digits = 4 if row.error > 0.01 else 7
        numbers = f"backprop {row.backprop:.{digits}g}, numeric {row.numeric:.{digits}g}"
        return [f"{row.name} is wrong: {numbers}. {row.hint}".rstrip()]

    def _format_table(self) -> list[str]:
        names = [to_printable(row.name) for row in self.rows]
        width = max(map(len, ["input", *names]))
        lines = [f"{'input':{width}}  {'backprop':>14}  {'numeric':>14}  {'error':>7}  verdict"]
        for name, row in zip(names, self.rows):
            numbers = f"{row.backprop:14.7g}  {row.numeric:14.7g}  {row.error:7.1e}"
            lines.append(f"{name:{width}}  {numbers}  {row.verdict:7}  {row.hint}".rstrip())
        return lines

    def _format_totals(self) -> list[str]:
        advice = {**_ADVICE_BY_VERDICT, "wrong": self.if_wrong}
        counts = Counter(row.verdict for row in self.rows)
        return [
            f"{count} {verdict}. {advice[verdict]}".strip() for verdict, count in counts.items()
        ]
