"""Training, and keeping what comes of it."""

from pathlib import Path

from processing.learning.model import TrainedModel
from processing.model_set import MODEL_SUFFIX
from study.copying import replacing
from study.documents import saving_in, write_document
from study.errors import StresslabError
from study.folder import Study, check_disk, is_study
from study.handouts import note_handout
from study.progress import Progress, part_of
from workflows.models import report_of, unused_model_file
from workflows.pages import as_html, as_text
from workflows.training import report
from workflows.training.options import Options
from workflows.training.train import Training, train


def train_and_save(options: Options, progress: Progress) -> tuple[str, list[Path]]:
    """The report as text, and the files: the model, unless labels were shuffled, and the page."""
    model_file = _destination(options)
    check_disk(model_file.parent)
    training = train(options, part_of(progress, 0, 0.95))
    page = as_html("Stresslab model report", blocks := list(report.blocks(training)))
    model = training.model() if options.shuffle is None else None
    if is_study(options.source):
        _note_whose(Study(options.source), training, model, model_file)
    with saving_in(model_file.parent), replacing(report_of(model_file)) as draft:
        draft.write_text(page, "utf-8")
    if model:
        write_document(model_file, model, indent=None)
    return as_text(blocks), [model_file] * bool(model) + [report_of(model_file)]


def _note_whose(study: Study, training: Training, model: TrainedModel | None, file: Path) -> None:
    """So that an erasure can find it, and takes no other study's model for it."""
    for card in model.cards().values() if model else ():
        card.study = study.settings.id
    if file.resolve().parent != study.models_folder.resolve():
        people = {person for part in training.parts.values() for person in part.examples.people}
        for path in [file] * bool(model) + [report_of(file)]:
            note_handout(study.folder, "Model", path, people & set(study.codes()))


def _destination(options: Options) -> Path:
    """Found before the work, and never a file that is there already."""
    source, out = options.source.resolve(), options.out
    if out and out.suffix == MODEL_SUFFIX:
        if out.exists() or report_of(out).exists():
            raise StresslabError(f"{out} or its report is there already; give another name.")
        return out
    if out and out.exists() and not out.is_dir():
        raise StresslabError(
            f"{out} is a file; give a folder, or a name that ends in {MODEL_SUFFIX}."
        )
    if is_study(source):
        return unused_model_file(out or Study(source).models_folder)
    return unused_model_file(out or Path(), source.name if source.is_dir() else source.parent.name)
