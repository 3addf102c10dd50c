"""`stresslab train`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from cli.output import Jobs, progress_bar, tell


def train(
    source: Annotated[Path, typer.Argument(help="A study, a labels.csv, or a folder with one.")],
    out: Annotated[
        Path | None, Option(help="A folder, or a file name that ends in .model.")
    ] = None,
    label: Annotated[
        str,
        Option(
            metavar="QUESTION[=OPTION,…]",
            help="An answer to learn in place of stress, such as arousal or emotion=Fear.",
        ),
    ] = "",
    learner: Annotated[
        str,
        Option(
            help="default, svm, knn, forest, xgboost or linear. For a wristband, with PyTorch:"
            " attention, attention-sampling, stresnet, best-single, voting, stacking or over-time."
        ),
    ] = "default",
    networks: Annotated[
        bool, Option("--networks", help="Compare every network, ensemble and ablation too.")
    ] = False,
    modalities: Annotated[
        list[str] | None,
        Option(metavar="LIST", help="Some of heart,breathing,pulse,eda,temperature,motion."),
    ] = None,
    selection: Annotated[
        str, Option(help="rfe, pca, genetic, ranking, late-mean or late-median.")
    ] = "",
    baseline: Annotated[bool, Option(help="Read features less the person’s baseline.")] = True,
    baseline_seconds: Annotated[
        float, Option(min=60, help="How much of a labels.csv’s first rest is the baseline.")
    ] = 60,
    voice_learner: Annotated[
        str, Option(help="default, gaussian-process, bagging or linear.")
    ] = "default",
    voice_features: Annotated[str, Option(help="egemaps, resnet50, vgg19 or vggish.")] = "egemaps",
    voice_labels: Annotated[str, Option(help="annotations or self-reports.")] = "",
    fusion: Annotated[
        str, Option(help="weighted-average, knn, forest, linear-svm, svm or xgboost.")
    ] = "weighted-average",
    label_column: Annotated[str, Option(help="The column of labels.csv to learn.")] = "",
    label_range: Annotated[str, Option(metavar="LOW:HIGH", help="Its scale.")] = "",
    quick: Annotated[bool, Option("--quick", help="Judge only the chosen method.")] = False,
    rehearsals: Annotated[bool, Option("--rehearsals", help="Include rehearsals.")] = False,
    shuffle: Annotated[
        bool, Option("--shuffle", help="Shuffle the labels, to test for leaks.")
    ] = False,
    seed: Annotated[int, Option(min=0, help="For --shuffle.")] = 0,
    jobs: Jobs = None,
) -> None:
    """Compare every method on unseen people, print the report, and save one as a model."""
    from workflows.training.options import Options
    from workflows.wording import parse_range

    options = Options(
        source=source,
        out=out,
        label=label,
        learner=learner.lower(),
        modalities=" ".join(modalities or ()).lower().replace(",", " ").replace("+", " ").split(),
        selection=selection.lower(),
        baseline=baseline,
        baseline_s=baseline_seconds,
        networks=networks,
        voice_learner=voice_learner.lower(),
        voice_features=voice_features.lower(),
        voice_labels=voice_labels.lower(),
        fusion=fusion.lower(),
        label_column=label_column,
        label_range=parse_range(label_range),
        quick=quick,
        rehearsals=rehearsals,
        shuffle=seed if shuffle else None,
        jobs=jobs,
    ).checked()
    from workflows.training.saving import train_and_save

    with progress_bar() as progress:
        report, files = train_and_save(options, progress)
    print(report)
    tell("\n".join(f"Saved {file}" for file in files))
