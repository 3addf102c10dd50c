"""Run by test_networks.py. It trains on a labels.csv, and saves what PyTorch itself predicts."""

import sys
from pathlib import Path

import numpy as np
import torch

import processing.deep.training
from processing.deep import embedders
from processing.learning.fitting import Fitter
from study.errors import StresslabError
from workflows.pages import as_html
from workflows.training import report
from workflows.training.options import Options
from workflows.training.train import train

processing.deep.training._FEWEST_STEPS = 12
processing.deep.training._BATCH = 16
source = Path(sys.argv[1])
training = train(Options(source=source, learner="attention-sampling", quick=True, jobs=1))
source.with_name("report.html").write_text(as_html("", report.blocks(training)), "utf-8")

body = training.parts["body"]
examples, fitter = body.examples, Fitter(body.examples)
own = examples[examples.recordings == examples.recordings[0]]
found = {"ends_s": own.ends_s}
for learner in ("attention-sampling", "best-single", "voting", "stacking", "over-time"):
    method = type(body.chosen)(learner, body.chosen.modalities, relative=True)
    found[learner] = fitter.predict(method, own)
    if learner in ("attention-sampling", "over-time"):
        source.with_name(f"{learner}.json").write_text(fitter.fit(method).model_dump_json())
np.savez(source.with_name("torch.npz"), **found)

# Files of weights as people have them, and those that only look right. Their values are no matter.
with torch.device("meta"):
    shapes = embedders._NETWORKS["resnet50"]().state_dict()
right = {
    key: torch.ones(1).expand(like.shape) if like.ndim else torch.ones(())
    for key, like in shapes.items()
}
for saved in (
    {"state_dict": {f"module.{key}": value for key, value in right.items()}},
    right | {"layer3.22.bn1.bias": torch.ones(256)},
    right | {"bn1.bias": torch.full((64,), torch.nan)},
    torch.ones(3),
):
    torch.save(saved, path := source.with_name("weights.pth"))
    try:
        print(type(embedders.with_weights("resnet50", path)).__name__)
    except StresslabError as error:
        print(error)
