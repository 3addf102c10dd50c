"""The voice model on unseen speakers, through the live path, with the sound changed."""

from functools import partial
from pathlib import Path

import numpy as np

from processing.learning.fitting import Fitter
from processing.learning.methods import Method
from processing.voice_scoring import VoiceScorer
from tests.signals import recording_of, signal_of
from tests.voices import CHANGES, RATE_HZ, balanced, credits, joined
from workflows.parallel import in_parallel
from workflows.training.shipped_voice import arousal_examples, fit_arousal

SHARED = Path(__file__).resolve().parents[2] / "shared"


def figures_for(speaker, models):
    samples, baseline_s, spans = joined(SHARED, speaker)
    figures = {}
    for name, change in CHANGES.items():
        changed = change(samples, round(baseline_s * RATE_HZ))
        scorer = VoiceScorer(
            recording := recording_of(signal_of("audio", changed, RATE_HZ)), (0, baseline_s)
        )
        heard = scorer.spoken(0, recording.end_s() + 2)
        ours, papers = (
            credits(spans, [s.end_s for s in heard], [scorer.score(s, model).stress for s in heard])
            for model in models
        )
        figures[name] = balanced(ours), balanced(ours, ["neutral"]), balanced(papers)
    return figures


def main():
    examples = arousal_examples(SHARED / "data/voice-arousal")
    examples = examples[examples.scorable(relative=True)]
    tasks = []
    for speaker in sorted(set(examples.people)):
        others = examples[examples.people != speaker]
        models = fit_arousal(others), Fitter(others).fit(Method("gaussian-process"))
        tasks.append(partial(figures_for, speaker, models))
    results = list(in_parallel(tasks, None))
    print("| Sound | Stresslab | Only neutral as calm | Gaussian process, no baseline |")
    print("|---|---|---|---|")
    for name in CHANGES:
        cells = (f"{figure:.3f}" for figure in np.nanmean([r[name] for r in results], axis=0))
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
