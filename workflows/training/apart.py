"""Training in a process of its own, so that the window does not load the learners."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from study.progress import Progress
from workflows.apart import run_apart
from workflows.training.options import Options


def train_apart(options: Options, progress: Progress) -> Path:
    """Returns the model's file."""
    (model_file,) = run_apart(partial(_train, options), progress)
    return model_file


def _train(options: Options, progress: Progress) -> Iterator[Path]:
    from workflows.training.saving import train_and_save

    _, files = train_and_save(options, progress)
    yield files[0]
