"""A study's models: listing them, taking one in, and choosing the one that scores its sessions."""

import itertools
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from acquisition.sensors import channels_of, split_spec
from processing.heart_model import HeartModel
from processing.learning.model import Estimator, TrainedModel
from processing.model_set import MODEL_SUFFIX, lacking_channels, load_models, read_model
from study.copying import copy_verified
from study.documents import saving_in
from study.erasure.holdings import learned_from
from study.errors import StresslabError
from study.folder import Study
from workflows.wording import listed


def model_files(study: Study) -> list[Path]:
    """Newest first."""
    files = study.models_folder.glob(f"*{MODEL_SUFFIX}")
    return sorted(files, key=lambda path: (path.stat().st_mtime, path.name), reverse=True)


def report_of(model_file: Path) -> Path:
    return model_file.with_suffix(".html")


def unused_model_file(folder: Path, name: str = "") -> Path:
    name = name or date.today().isoformat()
    stems = (f"{name} ({count})" if count > 1 else name for count in itertools.count(1))
    files = (folder / f"{stem}{MODEL_SUFFIX}" for stem in stems)
    return next(file for file in files if not (file.exists() or report_of(file).exists()))


def describe_model(model_file: Path | None) -> str:
    """A line for each part: what it learned from, its error, and what it needs."""
    model = read_model(model_file) if model_file else load_models()
    parts = {"body": model} if isinstance(model, HeartModel) else dict(model)
    lines, is_of_stress = [], not (isinstance(model, TrainedModel) and model.instead_of_stress())
    for name in ("body", "wrist", "voice", "fusion"):
        if (part := parts.get(name)) and part.card:
            needs = lacking_channels(part, ())
            method = f" {part.card.method}." if isinstance(part, Estimator) else ""
            lines.append(
                f"{name.capitalize()}: {part.card.summary()}{method}"
                + f" Needs {listed(needs)}." * bool(needs)
            )
        elif name in ("body", "voice") and is_of_stress:
            lines.append(f"{name.capitalize()}: the shipped model.")
    return "\n".join(lines)


def add_model(study: Study, source: Path) -> Path:
    read_model(source)
    with saving_in(study.models_folder):
        copy_verified(source, target := unused_model_file(study.models_folder, source.stem))
    return target


def use_model(study: Study, model_file: Path | None) -> None:
    """None stands for the shipped models."""
    if model_file and (why := retirement(study, model_file)):
        raise StresslabError(why)
    _check_usable(model_file)
    study.settings.live_model = model_file.name if model_file else None
    study.save_settings()


def _check_usable(model_file: Path | None) -> None:
    """Loading refuses a model of anything but stress."""
    if weights := load_models(model_file).voice.embedding:
        weights.check()


def retirement(study: Study, model_file: Path) -> str:
    """Why it may no longer be used, if that is so."""
    people = map(study.participant, learned_from(model_file.read_bytes(), study.settings.id))
    if not (withdrawn := [p.code for p in people if p and not p.allows("training")]):
        return ""
    return (
        f"The model {model_file.stem} is retired: it learned from {listed(sorted(withdrawn))},"
        " whose consent no longer covers training."
    )


def check_live_model(study: Study, devices: Sequence[str]) -> None:
    """Before a session, so that nobody finds out after it that nothing could be scored."""
    if (path := study.live_model_file) is None:
        return
    if not path.is_file():
        raise StresslabError(f"The model {path.stem} is gone; choose another under Models.")
    _check_usable(path)
    model = read_model(path)
    if why := retirement(study, path):
        raise StresslabError(f"{why} Choose another under Models.")
    if not devices or any(split_spec(spec)[0] == "lsl" for spec in devices):
        return  # a stream, or the field link, names its channels only once it is connected
    channels = channels_of(devices)
    parts = model.parts().values() if isinstance(model, TrainedModel) else [model]
    if lacking := [need for part in parts for need in lacking_channels(part, channels)]:
        raise StresslabError(
            f"The model {path.stem} reads {listed(lacking)}, which these devices do not give; add"
            " one that does, or choose another model under Models."
        )
