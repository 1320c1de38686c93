"""The records that `diagnose` returns, and how they print.

They are named tuples, which pickle by position: add a field only at the end, with a default.
"""

from collections.abc import Sequence
from math import isfinite
from textwrap import fill
from typing import NamedTuple

_LINE_WIDTH = 88


class Finding(NamedTuple):
    """A fault. `text` has the evidence, and then any remedy that helped, with its code."""

    name: str
    text: str


class LayerMeasurements(NamedTuple):
    """The measurements of one layer: a row of the report's table."""

    layer: int  # counted from 1
    activation: str
    neurons: int
    distinct: int  # the number of different weight vectors
    stuck: int  # the number of dead or saturated neurons
    gradient: float  # the root mean square over the weights and biases

    @property
    def is_stuck(self) -> bool:
        """Whether most of the layer's neurons are dead or saturated."""
        return self.stuck > self.neurons / 2


class Experiment(NamedTuple):
    """A copy of the model that was retrained with one remedy."""

    remedy: str
    loss: float  # on the held-out rows if there are any; inf if training diverged
    code: str  # builds and trains that copy, given X and y


class Diagnosis(NamedTuple):
    """What `diagnose` measured, tried and found."""

    loss: float
    guess: float  # the baseline loss: that of the best constant output
    layers: list[LayerMeasurements]
    findings: list[Finding]
    has_history: bool
    accuracy: float | None = None  # None for regression
    experiments: Sequence[Experiment] = ()
    method: str = ""  # how the experiments were scored, or why they were skipped

    def __repr__(self) -> str:
        findings = [_wrap_prose(f"{name}: {text}") for name, text in self.findings]
        sections = [
            _wrap_prose(self._format_summary()),
            _format_layers(self.layers),
            _wrap_prose(self.method),
            _format_experiments(self.experiments),
            *(findings or [self._format_no_finding()]),
        ]
        if not self.has_history:
            sections.append("Left out, as they need history=fit(...): unstable, overfitting.")
        return "\n\n".join(filter(None, sections))

    def _format_summary(self) -> str:
        text = f"The loss is {self.loss:.4g}. Guessing, with no look at X, gets {self.guess:.4g}."
        if self.accuracy is None:
            return text
        return f"{text} The accuracy is {self.accuracy:.1%}."

    def _format_no_finding(self) -> str:
        if not self.experiments:
            return "No finding from these measurements alone."
        return "No finding: no measurement shows a fault, and no copy did clearly better."


def _wrap_prose(text: str) -> str:
    """Wrap each line of `text`, except the indented ones, which are code."""
    lines = text.splitlines()
    return "\n".join(line if line.startswith(" ") else fill(line, _LINE_WIDTH) for line in lines)


def _format_layers(layers: Sequence[LayerMeasurements]) -> str:
    if not layers:
        return "Left out, without a plain MLP: dead, saturated, vanishing, identical, linear."
    lines = [
        f"{row.layer:5}  {row.activation:10}  {row.neurons:7}  {row.stuck:12}  {row.gradient:16.1e}"
        for row in layers
    ]
    return "\n".join(["layer  activation  neurons  dead or flat  typical gradient", *lines])


def _format_experiments(experiments: Sequence[Experiment]) -> str:
    if not experiments:
        return ""
    lines = [f"{'loss':>9}  remedy"]
    for experiment in experiments:
        loss = f"{experiment.loss:.3g}" if isfinite(experiment.loss) else "diverged"
        lines.append(f"{loss:>9}  {experiment.remedy}")
    return "\n".join(lines)
