"""What a training found, as paragraphs, tables and plots that any renderer can set."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from processing.learning import methods
from processing.learning.judging import Verdict
from processing.learning.methods import CONSTANT, TASK_MEAN, TITLES, Method
from workflows.pages import Block, Heading, Plot, Table, without_empty_columns
from workflows.training import network_plots, plots
from workflows.training.comparison import CONSTANTS, Comparison
from workflows.training.train import Training
from workflows.wording import counted

_UNITS = {"body": "window", "voice": "utterance", "fusion": "window"}
_HOW_TO_READ = (
    "MSE is the mean squared error with labels from 0 to 1, as in the paper; RMSE is its root in"
    " points of 0 to 100. Each person weighs the same, and intervals are 95% over people. A * marks"
    " a method that beats the constant beyond chance. Among so many methods the best owes part of"
    " its lead to luck, so the model's method is named before any is judged."
)
_BALANCED = (
    " Both sides weigh the same, in learning and in judging, however rare one is. So the constant"
    " is 50, and a prediction is not the chance of that answer."
)


def blocks(training: Training) -> Iterator[Block]:
    yield Heading(f"How well does it work on a new person? {training.name}", 1)
    if training.simulated:
        yield "SIMULATED: rehearsals are among the data, so these figures say nothing about people."
    if training.options.shuffle is not None:
        yield "The labels were SHUFFLED. No method should beat the constant, and no model was kept."
    if target := training.target:
        yield f"This model predicts {target.title}, not stress." + _BALANCED * bool(target.chosen)
    for part, comparison in training.parts.items():
        yield f"{part.capitalize()}: {answer(comparison)}"
    yield from training.notes
    yield _HOW_TO_READ
    for part, comparison in training.parts.items():
        yield Heading(part.capitalize())
        yield _about(comparison, "trial" if target and part == "fusion" else _UNITS[part])
        yield _figures(comparison, [*CONSTANTS, *comparison.headline])
        yield from _remarks(comparison)
        yield Plot(
            "Each method's error, each person's, and predictions against labels",
            partial(plots.overview, comparison),
        )
        if part == "body":
            yield from _networks(comparison)
            yield from _paper_tables(comparison)
        yield Heading("RMSE for each person", 3)
        yield _people(comparison)


def answer(comparison: Comparison) -> str:
    verdict, constant = (comparison.verdicts[m] for m in (comparison.chosen, Method(CONSTANT)))
    figures = (
        f"an error of {verdict.points:.1f} points against the constant's {constant.points:.1f}"
    )
    if verdict.balanced_accuracy is not None:
        figures += f", and a balanced accuracy of {verdict.balanced_accuracy:.2f}"
    beats = "beats" if verdict.beats_constant else "does NOT beat"
    return f"the model {beats} a constant on unseen people, with {figures}."


def _about(comparison: Comparison, unit: str) -> str:
    examples, people = comparison.examples, len(set(comparison.examples.people))
    how = (
        "Each person was held out in turn"
        if comparison.folds == people
        else f"People were held out in {comparison.folds} groups"
    )
    labels, about = len(set(examples.occasions)), comparison.labels.removeprefix("the labels ")
    said = (
        f"{counted(len(examples), unit)} with {counted(labels, 'label')} from {people} people; the"
        f" labels are {about}. {how}, with all scaling and selection done without them."
    )
    if unscored := int((~comparison.scorable).sum()):
        said += (
            f" {counted(unscored, unit)} would get no score, for a poor signal or baseline: there"
            " the constant stands in, and counts as half right."
        )
    return said


def _figures(comparison: Comparison, listed: list[Method]) -> Table:
    rows = [
        ["Method", "MSE", "95% interval", "RMSE", "Balanced accuracy", "MSE by the paper's split"]
    ]
    for method in dict.fromkeys(listed):
        verdict, flattered = comparison.verdicts[method], comparison.paper_split.get(method)
        accuracy = verdict.balanced_accuracy
        rows.append(
            [
                method.title() + " (the model)" * (method == comparison.chosen),
                _mse(verdict),
                f"{verdict.error.low:.4f} to {verdict.error.high:.4f}",
                f"{verdict.points:.1f}",
                "" if accuracy is None else f"{accuracy:.3f}",
                f"{flattered.error.value:.4f}" if flattered else "",
            ]
        )
    return without_empty_columns(rows)


def _remarks(comparison: Comparison) -> Iterator[str]:
    own, task = (comparison.verdicts[m].error.value for m in (comparison.chosen, Method(TASK_MEAN)))
    if task < 1e-9:
        yield "The task mean is perfect here because each task has one label."
    elif task < own:
        yield "Knowing only the task predicts these labels better than the model does."
    if comparison.paper_split:
        yield (
            "The paper's split is 10-fold over rows, so a person is on both sides of it. Its column"
            " shows only how much that flatters."
        )


def _networks(comparison: Comparison) -> Iterator[Block]:
    if not (insights := comparison.insights):
        return
    for method, insight in insights.items():
        yield Heading(f"Inside the network: {TITLES[method.learner]}", 3)
        variants = [m for m in methods.ablations(method) if m in comparison.verdicts]
        if len(variants) > 1 and method.learner == methods.SAMPLING:
            yield _figures(comparison, variants)
            sweep = partial(network_plots.sampling_sweep, comparison, variants)
            yield Plot("The error at each chance of sampling the pulse", sweep)
        elif len(variants) > 1:
            yield _figures(comparison, [method, *variants])
        if method.learner != methods.STRESNET:
            yield Plot(
                "Where each signal looks in the other, in one window and on average, for people"
                " whom the network had not seen",
                partial(network_plots.alignment, insight),
            )
    yield Plot(
        "What each network’s last layer reads, for people whom it had not seen",
        partial(network_plots.representations, insights),
    )


def _paper_tables(comparison: Comparison) -> Iterator[Block]:
    present = max((method.modalities for method in comparison.verdicts), key=len)
    tables = {
        "modality (the paper's Table 2)": methods.modality_methods,
        "selection (the paper's Table 3)": methods.selection_methods,
    }
    for title, methods_of in tables.items():
        for relative in (False, True):
            grid = [
                methods_of(learner, present, relative=relative) for learner in methods.BODY_LEARNERS
            ]
            if all(method in comparison.verdicts for row in grid for method in row):
                yield Heading(f"MSE by {title}" + ", less the baseline" * relative, 3)
                cells = (
                    [TITLES[row[0].learner], *(_mse(comparison.verdicts[m]) for m in row)]
                    for row in grid
                )
                yield Table([["", *(method.inputs_title for method in grid[0])], *cells])


def _people(comparison: Comparison) -> Table:
    columns = [comparison.verdicts[method].by_person for method in (comparison.chosen, *CONSTANTS)]
    rows = (
        [person, *(f"{100 * np.sqrt(c[person]):.1f}" for c in columns)] for person in columns[0]
    )
    return Table([["Person", "Model", "Constant", "Task mean"], *rows])


def _mse(verdict: Verdict) -> str:
    return f"{verdict.error.value:.4f}" + "*" * verdict.beats_constant
