"""Match the symptoms with the remedies that helped, and write the findings."""

from collections.abc import Sequence
from math import inf
from textwrap import indent

from ..baseline import is_near_baseline
from .experiments import MIN_BASELINE_GAIN, Results, Trial
from .measurements import Measurements
from .remedies import Change
from .report import Finding
from .symptoms import Symptom

# A symptom is confirmed by a helpful remedy that makes one of these changes.
_RESTART = Change.INITIALIZATION | Change.LOWER_RATE | Change.SCALE
_CONFIRMING_CHANGES = {
    "output_activation": Change.OUTPUT_ACTIVATION,
    "unscaled": Change.SCALE,
    "unstable": Change.LOWER_RATE | Change.SCALE | Change.TRAINING_LOOP,
    "identical": Change.INITIALIZATION,
    "linear": Change.ACTIVATION,
    "dead": _RESTART,
    "saturated": _RESTART | Change.ACTIVATION,
    "vanishing": Change.INITIALIZATION | Change.ACTIVATION,
}
# These are faults whatever the loss is. A sound net can show any of the other symptoms.
_CERTAIN_SYMPTOMS = frozenset({"output_activation", "identical", "linear", "overfitting"})
_SIMILAR_LOSS_FRACTION = 0.1  # of the baseline loss

_NO_SIGNAL_TEXT = (
    "Nothing helped on held-out rows: with each quarter of the rows held out in turn, even the "
    "best remedy did no better than guessing. Check that y lines up with X, row for row. If it "
    "does, X says little about y, or the task needs more rows or more steps than the copies got."
)
_LOOP_ADVICE = (
    "If you trained this model with your own loop or optimizer, check it: call zero_grad() "
    "before each backward(), subtract in the update (p.data -= lr * p.grad), and try other "
    "learning rates. If you used fit, pass history= to test its settings."
)


def list_untested_findings(symptoms: Sequence[Symptom], measured: Measurements) -> list[Finding]:
    """Return the findings for a model that cannot be retrained: evidence, and no advice."""
    has_learned = 0 <= measured.loss < measured.baseline_loss / 5
    findings = [
        Finding(name, evidence)
        for name, evidence in symptoms
        if name in _CERTAIN_SYMPTOMS or not has_learned
    ]
    if is_near_baseline(measured.loss, measured.baseline_loss):
        findings.append(Finding("guessing", _describe_guessing(measured)))
    return findings


def list_findings(
    symptoms: Sequence[Symptom], measured: Measurements, results: Results
) -> list[Finding]:
    """Return the findings, with causes first. Only the first confirmed cause has advice."""
    is_guessing = is_near_baseline(measured.loss, measured.baseline_loss)
    is_faulty = is_guessing or any(symptom.name in _CERTAIN_SYMPTOMS for symptom in symptoms)
    helpful_trials = _select_helpful_trials(measured, results, is_faulty)
    regularizers = _select_helpful_regularizers(results)
    findings = []
    advised_trial = None
    for name, evidence in [*symptoms, *_detect_overfitting(symptoms, regularizers, results)]:
        related = regularizers if name == "overfitting" else _select_related(helpful_trials, name)
        if related and advised_trial is None:
            advised_trial = _choose_trial(related, results)
            advice = _format_advice(advised_trial, results, is_overfitting=name == "overfitting")
            findings.append(Finding(name, f"{evidence} {advice}"))
        elif related or name in _CERTAIN_SYMPTOMS or (is_guessing and not helpful_trials):
            findings.append(Finding(name, evidence))

    if helpful_trials and advised_trial is None:
        advice = _format_advice(_choose_trial(helpful_trials, results), results)
        findings.insert(0, Finding("underfitting", f"The loss can be clearly lower. {advice}"))
    if _has_no_signal(measured, results):
        findings.append(Finding("guessing", _NO_SIGNAL_TEXT))
    elif is_guessing:
        findings.append(Finding("guessing", _describe_guessing(measured)))
    return findings


def _select_helpful_trials(
    measured: Measurements, results: Results, is_faulty: bool
) -> list[Trial]:
    """Return the trials that clearly beat the model, and get at least half of the best gain.

    A trial must win on its training rows too, since a few held-out rows may favor it by chance.
    Unless the model is already known to be faulty, the best trial must win by a wider margin.
    """
    trials = [
        trial
        for trial in results.trials
        if results.is_clearly_lower(trial.loss, results.model_loss)
        and results.is_clearly_lower(trial.training_loss, measured.loss)
        and trial.remedy.change != Change.MORE_REGULARIZATION
    ]
    if not trials:
        return []
    best_loss = min(trial.loss for trial in trials)
    if not is_faulty and not results.exceeds_sampling_noise(best_loss):
        return []  # the model may be sound
    start_loss = min(results.model_loss, results.baseline_loss)
    max_loss = (start_loss + best_loss) / 2
    trials = [trial for trial in trials if trial.loss <= max_loss]
    # Too much weight decay or dropout causes other symptoms, whose remedies then help a little.
    unregularized = [trial for trial in trials if trial.remedy.change == Change.LESS_REGULARIZATION]
    lowest_loss = min((trial.loss for trial in unregularized), default=inf)
    trials = [trial for trial in trials if not results.is_clearly_lower(lowest_loss, trial.loss)]
    return _prefer_single_changes(trials)


def _select_helpful_regularizers(results: Results) -> list[Trial]:
    """Compare with the control, since the model itself may have memorized the held-out rows."""
    trials = [
        trial
        for trial in results.trials
        if (trial.remedy.change == Change.MORE_REGULARIZATION or trial.remedy.is_combined)
        and results.is_clearly_lower(trial.loss, results.control.loss)
    ]
    return _prefer_single_changes(trials)


def _prefer_single_changes(trials: list[Trial]) -> list[Trial]:
    """The combined remedy does not isolate a cause, so it counts only if no single change does."""
    return [trial for trial in trials if not trial.remedy.is_combined] or trials


def _select_related(trials: Sequence[Trial], symptom_name: str) -> list[Trial]:
    return [trial for trial in trials if trial.remedy.change & _CONFIRMING_CHANGES[symptom_name]]


def _choose_trial(trials: Sequence[Trial], results: Results) -> Trial:
    """Return the smallest change whose loss is about the lowest. The user's loop comes first."""
    max_loss = min(trial.loss for trial in trials) + _SIMILAR_LOSS_FRACTION * results.baseline_loss
    return next(
        trial
        for trial in trials
        if trial.loss <= max_loss or Change.TRAINING_LOOP in trial.remedy.change
    )


def _detect_overfitting(
    symptoms: Sequence[Symptom], regularizers: Sequence[Trial], results: Results
) -> list[Symptom]:
    """Detect overfitting with no validation data: the control memorizes, as the model did."""
    control = results.control
    has_memorized = results.model_loss <= MIN_BASELINE_GAIN * results.baseline_loss
    if (
        any(symptom.name == "overfitting" for symptom in symptoms)
        or results.beats_baseline(control.loss)
        or not regularizers
        or not results.beats_baseline(results.model_loss)
        or not (has_memorized or control.loss > 2 * results.baseline_loss)
        or control.training_loss > control.loss / 2
    ):
        return []
    evidence = (
        f"With the same settings, a copy's loss is {control.training_loss:.3g} on its training "
        f"rows but {control.loss:.3g} on held-out rows."
    )
    return [Symptom("overfitting", evidence)]


def _has_no_signal(measured: Measurements, results: Results) -> bool:
    """Whether no copy generalizes, though the budget let one fit its rows about as the model did.

    Without the second condition, a hard task that the model took long to learn would qualify.
    """
    if results.generalizes:
        return False
    halfway_loss = (measured.loss + measured.baseline_loss) / 2
    return is_near_baseline(measured.loss, measured.baseline_loss) or any(
        trial.training_loss <= halfway_loss for trial in results.trials
    )


def _describe_guessing(measured: Measurements) -> str:
    loss, baseline_loss = measured.loss, measured.baseline_loss
    return f"A loss of {loss:.3g} is not well below guessing's {baseline_loss:.3g}."


def _format_advice(trial: Trial, results: Results, is_overfitting: bool = False) -> str:
    if is_overfitting:
        reference = f"{results.control.loss:.3g} with your settings"
    else:
        reference = f"this model's {results.model_loss:.3g}"
    is_loop_suspect = Change.TRAINING_LOOP in trial.remedy.change
    preface = _LOOP_ADVICE if is_loop_suspect else results.control.remedy.caveat
    return (
        f"{preface} Try {trial.description}. With this code, a copy reached a loss of "
        f"{trial.loss:.3g}, against {reference}:\n{indent(trial.recipe.format_code(), '    ')}"
    ).lstrip()
