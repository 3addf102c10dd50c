import random
from dataclasses import replace

import numpy as np
import pytest

from processing.heart_model import load_model
from processing.heart_training import Example, balanced_accuracy, held_out_scores
from processing.model_set import load_models
from workflows.retrain import examples_of, labelled_people, train_heart_model
from workflows.training.shipped_voice import train_voice_model
from workflows.training.shipped_wrist import train_wrist_model


def test_retraining_gives_the_shipped_model_and_its_stated_accuracy(shared):
    trained, shipped = train_heart_model(shared / "data"), load_model()
    assert trained.card == shipped.card
    assert trained.card.balanced_accuracy >= 0.85
    assert trained.weights.features == shipped.weights.features
    assert trained.weights.slopes == pytest.approx(shipped.weights.slopes, rel=0.01)


def test_with_half_the_people_s_labels_swapped_nothing_is_learned(shared):
    people = list(labelled_people(shared / "data"))
    swapped = set(random.Random(0).sample([person.name for person in people], len(people) // 2))
    examples = [
        replace(example, stressed=example.stressed != (person.name in swapped))
        for person in people
        for example in examples_of(person)
    ]
    scores = held_out_scores(examples, [["heart_rate", "quicker_swings"]])
    assert balanced_accuracy(examples, scores).mean() < 0.6


def test_each_person_weighs_the_same_and_a_missing_score_is_half_right():
    labels = [("a", False)] * 3 + [("a", True), ("b", False), ("b", True)]
    examples = [Example(person, stressed, None) for person, stressed in labels]
    assert balanced_accuracy(examples, [1, 1, 1, 1, None, 99]).tolist() == [0.5, 0.75]


@pytest.mark.thorough
def test_the_shipped_voice_model_is_what_retraining_gives(shared):
    trained, shipped = train_voice_model(shared / "data/voice-arousal").voice, load_models().voice
    assert trained.card.balanced_accuracy == pytest.approx(shipped.card.balanced_accuracy, abs=0.01)
    rows = np.random.default_rng(0).normal(0, 4, (20, 3))
    assert trained.predict(rows) == pytest.approx(shipped.predict(rows), abs=0.05)


@pytest.mark.thorough
def test_the_shipped_wrist_model_is_what_retraining_gives(shared):
    trained, shipped = train_wrist_model(shared / "data").body, load_models().wrist
    assert trained.card.balanced_accuracy == pytest.approx(shipped.card.balanced_accuracy, abs=0.01)
    rows = np.random.default_rng(0).normal(0, (8, 1, 1, 1), (20, 4))
    assert trained.predict(rows) == pytest.approx(shipped.predict(rows), abs=0.02)
