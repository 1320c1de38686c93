"""Train a copy for each remedy, and score it on rows that it was not trained on.

The budget is in steps and rows, never in seconds, so that the result repeats.
"""

from contextlib import closing
from dataclasses import dataclass, replace
from math import ceil, inf, sqrt

import numpy as np

from autograd import UndefinedError
from autograd.extend import FloatArray

from ..baseline import compute_baseline_loss, is_near_baseline
from ..builtin import BUILTIN_LOSSES
from ..data import Dataset, read_dataset
from ..module import Module
from ..progress import Progress
from .measurements import compute_mean, compute_row_losses
from .recipes import Examples, Recipe
from .remedies import Remedy, list_regularizers, list_remedies
from .report import Experiment

MAX_ROW_COUNT = 2000
MIN_ROW_COUNT_TO_HOLD_OUT = 20
FOLD_COUNT = 4  # one fold is held out
MAX_STEP_COUNT = 1500  # for each copy of a tiny net; twice this for the combined remedy
MIN_STEP_COUNT = 100
_STEP_OVERHEAD = 240_000  # the fixed cost of a step, in parameters × rows

# A loss is clearly lower if it is lower by both of these.
MIN_RELATIVE_GAIN = 0.2  # as a fraction of the higher loss
MIN_BASELINE_GAIN = 0.15  # as a fraction of the baseline loss
MAX_LEARNED_FRACTION = 0.9  # of the baseline loss; a higher held-out loss may be chance


@dataclass(frozen=True)
class Split:
    """The rows that the experiments use. If none is held out, both slices cover them all."""

    inputs: FloatArray
    targets: FloatArray
    training_rows: slice
    scoring_rows: slice
    total_row_count: int  # in the user's data

    @property
    def has_held_out_rows(self) -> bool:
        return self.training_rows != self.scoring_rows


@dataclass(frozen=True)
class Trial:
    """The outcome of one remedy. Both losses are inf if training diverged."""

    remedy: Remedy
    recipe: Recipe  # the remedy's, with the epochs that were in fact used
    loss: float  # on the scoring rows
    training_loss: float

    @property
    def description(self) -> str:
        """The remedy's description. Stopping much earlier is a change too, so it is named."""
        if self.remedy.stops_early and self.recipe.epochs <= self.remedy.recipe.epochs / 2:
            return f"{self.remedy.description}, stopping at epochs={self.recipe.epochs}"
        return self.remedy.description

    def to_experiment(self) -> Experiment:
        return Experiment(self.description, self.loss, self.recipe.format_code())


@dataclass(frozen=True)
class Results:
    """The trials, starting with the control, and two other losses on the scoring rows."""

    trials: list[Trial]
    model_loss: float
    baseline_loss: float
    split: Split
    generalizes: bool = True  # False if even the best trial only guesses on held-out rows

    @property
    def control(self) -> Trial:
        return self.trials[0]

    def beats_baseline(self, loss: float) -> bool:
        """Whether `loss` shows that something was learned. If the targets are equal, any does."""
        return self.baseline_loss == 0 or loss < MAX_LEARNED_FRACTION * self.baseline_loss

    def is_clearly_lower(self, loss: float, reference_loss: float) -> bool:
        """Whether `loss` beats the baseline, and `reference_loss` by more than chance does."""
        return (
            self.baseline_loss > 0
            and self.generalizes
            and self.beats_baseline(loss)
            and loss < (1 - MIN_RELATIVE_GAIN) * reference_loss
            and loss < reference_loss - MIN_BASELINE_GAIN * self.baseline_loss
        )

    def exceeds_sampling_noise(self, loss: float) -> bool:
        """Whether `loss` beats the model's by a margin that grows as held-out rows get fewer."""
        if not self.split.has_held_out_rows:
            return True
        row_count = len(self.split.inputs[self.split.scoring_rows])
        margin = 0.1 + 0.8 / sqrt(row_count)  # as a fraction of the baseline loss
        return loss < self.model_loss - margin * self.baseline_loss

    def describe_method(self) -> str:
        """Say which rows the copies were scored on, and what the model gets there."""
        row_count = len(self.split.inputs[self.split.scoring_rows])
        rows = f"the same {row_count} rows, which are too few to hold any out"
        if self.split.has_held_out_rows:
            rows = f"{row_count} held-out rows"
        return (
            f"Copies were trained on {len(self.split.inputs[self.split.training_rows])} rows and "
            f"scored on {rows}. On those, this model's loss is {self.model_loss:.3g}. "
            f"{self.control.remedy.caveat}"
        ).strip()


def run_experiments(
    model: Module, dataset: Dataset, control: Remedy, is_overfitting: bool
) -> Results:
    """Try the control, and then each remedy that could help. `model` is only evaluated."""
    loss = BUILTIN_LOSSES[control.recipe.loss_name]
    split = split_rows(dataset)
    inputs, targets = split.inputs[split.scoring_rows], split.targets[split.scoring_rows]
    results = Results(
        trials=[run_trial(control, split)],
        model_loss=compute_mean(compute_row_losses(model, read_dataset(inputs, targets), loss)),
        baseline_loss=compute_baseline_loss(loss, targets),
        split=split,
    )
    control_learns = results.beats_baseline(results.control.loss)
    remedies = []
    if results.is_clearly_lower(0.0, results.model_loss) or not control_learns:
        remedies += list_remedies(control, dataset)
    control_memorizes = not control_learns and results.beats_baseline(results.control.training_loss)
    if split.has_held_out_rows and (is_overfitting or control_memorizes):
        remedies += list_regularizers(control)

    trials = [results.control]
    with closing(Progress(len(remedies), show_bar=True)) as progress:
        for remedy in remedies:
            progress.caption = f"diagnose: experiment {len(trials) + 1}/{len(remedies) + 1}"
            trials.append(run_trial(remedy, split))
            progress.advance(1)
    results = replace(results, trials=trials)
    return replace(results, generalizes=_cross_validate_best_trial(results, dataset))


def split_rows(dataset: Dataset, fold_index: int = 0) -> Split:
    """Sample up to `MAX_ROW_COUNT` rows, and hold out one fold with the same mix of targets."""
    row_count = dataset.inputs.row_count
    rows = np.sort(np.random.default_rng(0).permutation(row_count)[:MAX_ROW_COUNT])
    inputs = dataset.inputs.array[rows].astype(float)
    targets = dataset.targets.array[rows].astype(float)
    if row_count < MIN_ROW_COUNT_TO_HOLD_OUT or _is_truth_table(inputs):
        return Split(inputs, targets, slice(None), slice(None), row_count)

    # Sort by target, with ties in random order, and deal the rows out to the folds in turn.
    # Fold 0 starts in the middle, so that it does not always get the smallest target.
    tie_breakers = np.random.default_rng(0).random(len(rows))
    ranks = np.lexsort([tie_breakers, *targets.T]).argsort()
    is_held_out = (ranks + FOLD_COUNT // 2) % FOLD_COUNT == fold_index
    order = np.argsort(is_held_out, kind="stable")
    boundary = int(np.count_nonzero(~is_held_out))
    return Split(inputs[order], targets[order], slice(boundary), slice(boundary, None), row_count)


def run_trial(remedy: Remedy, split: Split) -> Trial:
    """Train a copy for as many steps as `remedy.recipe` takes on all the data, within budget."""
    recipe = remedy.recipe
    (X, y), loss_factor = recipe.transform_examples(split.inputs, split.targets)
    training: Examples = X[split.training_rows], y[split.training_rows]
    scoring: Examples = X[split.scoring_rows], y[split.scoring_rows]

    # An epoch of the user's data has more steps than an epoch of the training rows.
    epoch_steps = ceil(len(training[0]) / recipe.batch_size)
    full_epoch_steps = ceil(split.total_row_count / recipe.batch_size)
    step_count = _compute_step_limit(recipe, len(training[0])) * (2 if remedy.is_combined else 1)
    if not remedy.trains_longer:
        step_count = min(step_count, recipe.epochs * full_epoch_steps)
    epoch_count = max(1, step_count // epoch_steps)

    stops_early = remedy.stops_early and split.has_held_out_rows
    try:
        model, history = replace(recipe, epochs=epoch_count).train_model(
            training, validation=scoring if stops_early else None
        )
    except UndefinedError:
        return Trial(remedy, recipe, inf, inf)
    if stops_early:
        epoch_count = int(np.argmin(history.val_loss)) + 1
    loss = BUILTIN_LOSSES[recipe.loss_name]
    row_losses = loss_factor * compute_row_losses(model, read_dataset(X, y), loss)
    return Trial(
        remedy,
        replace(recipe, epochs=ceil(epoch_count * epoch_steps / full_epoch_steps)),
        loss=compute_mean(row_losses[split.scoring_rows]),
        training_loss=compute_mean(row_losses[split.training_rows]),
    )


def _cross_validate_best_trial(results: Results, dataset: Dataset) -> bool:
    """Return whether the best trial's recipe beats the baseline, over all the folds.

    The best of a dozen trials can beat it on one small fold by chance, or fail to by chance.
    """
    best = min(results.trials, key=lambda trial: trial.loss)
    is_significant = best.loss < results.baseline_loss / 2 or results.baseline_loss == 0
    if is_significant or not results.split.has_held_out_rows:
        return True
    remedy = replace(best.remedy, recipe=best.recipe, trains_longer=False, stops_early=False)
    loss = BUILTIN_LOSSES[best.recipe.loss_name]
    total_loss, total_baseline_loss = best.loss, results.baseline_loss
    for fold_index in range(1, FOLD_COUNT):
        split = split_rows(dataset, fold_index)
        total_loss += run_trial(remedy, split).loss
        total_baseline_loss += compute_baseline_loss(loss, split.targets[split.scoring_rows])
    return not is_near_baseline(total_loss, total_baseline_loss)


def _compute_step_limit(recipe: Recipe, row_count: int) -> int:
    """Return fewer steps for a larger net or batch, so that each copy costs about the same."""
    optimizer_cost = 32  # an update costs about as much as this many rows
    step_cost = recipe.parameter_count * (min(recipe.batch_size, row_count) + optimizer_cost)
    step_count = MAX_STEP_COUNT * _STEP_OVERHEAD // (_STEP_OVERHEAD + step_cost)
    return max(MIN_STEP_COUNT, round(step_count, -2))


def _is_truth_table(inputs: FloatArray) -> bool:
    """Whether the rows list every combination of binary inputs, so that no new row exists."""
    is_binary = all(len(np.unique(column)) == 2 for column in inputs.T)
    return is_binary and len(np.unique(inputs, axis=0)) == 2 ** inputs.shape[1]
