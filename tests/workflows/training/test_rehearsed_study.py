import pytest

from processing.model_set import read_model
from study.documents import write_document
from study.errors import StresslabError
from study.session.reader import Session
from tests.rehearsed import rehearsal
from workflows import pages
from workflows.models import use_model
from workflows.score import score_recording
from workflows.training import report
from workflows.training.options import Options
from workflows.training.train import train


@pytest.mark.thorough
@pytest.mark.timeout(600)
def test_the_full_vest_and_a_trained_fusion_from_rehearsals_to_a_live_session(study):
    for seed in range(4):
        rehearsal(study, seed)
    with pytest.raises(StresslabError, match=r"from 0 people.*Left out \(rehearsals\)"):
        train(Options(source=study.folder, jobs=1))
    training = train(
        Options(
            source=study.folder, rehearsals=True, learner="forest", fusion="svm", quick=True, jobs=1
        )
    )

    windows = training.parts["body"].examples
    assert list(windows.tasks[:5]) == ["story", "story", "music", "music", "day"]
    assert len(windows) == 20  # none in a baseline, and none across two steps
    assert len(windows.known_names()) > 230
    silent, speaking = windows.baselines[2], windows.baselines[0]
    assert windows.baselines[4] == pytest.approx(speaking, nan_ok=True)
    assert speaking[0] != silent[0]
    assert set(training.parts["voice"].examples.tasks) == {"story", "day"}
    assert set(training.parts["fusion"].examples.tasks) == {"story", "day"}
    text = pages.as_text(report.blocks(training))
    for words in (
        "SIMULATED",
        "Random forest, heart + breathing, less",
        "Genetic weighted average",
        "Linear SVM",
    ):
        assert words in text

    write_document(path := study.models_folder / "own.model", training.model())
    assert read_model(path).fusion.card.simulated
    use_model(study, path)
    with pytest.raises(
        StresslabError, match=r"own reads .*resp.*, which these devices do not give"
    ):
        rehearsal(study, 9, ["polar-h10"])
    live = rehearsal(study, 9)
    path.unlink()  # the session keeps its own copy
    with Session(live) as session:
        scores, steps = session.scores(), {step.name: step for step in session.steps()}
        assert scores == list(score_recording(session))
    story, music = (
        max((s for s in scores if s.time_s < steps[n].end_s), key=lambda s: s.time_s)
        for n in ("story", "music")
    )
    assert (list(story.modalities), list(music.modalities)) == (["body", "voice"], ["body"])
    assert story.stress > 50 > music.stress
