import csv
import re

import pytest

from processing.features import voice
from study.text import FORMULA_STARTS, as_typed
from tests.workflows.export.planted import HOSTILE, table
from workflows.analysis.figures import figures_of

ALL = "csv", "notes", "dates", "voice_features"
SPSS_KEYWORDS = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}


@pytest.mark.parametrize("options", [ALL, ("wav",)])
def test_the_dictionary_has_every_column_of_every_table(exported, options):
    folder = exported(*options)
    dictionary = table(folder, "dictionary")
    columns = [(f.stem, name) for f in folder.glob("*.csv") for name in table(folder, f.stem)]
    assert sorted(columns) == sorted(zip(dictionary["table"], dictionary["column"], strict=True))
    assert dictionary["meaning"].notna().all()
    assert dictionary["unit"][dictionary["column"].str.match(r".*_(s|ms|bpm|hz)$")].notna().all()
    for _, name in columns:
        assert re.fullmatch(r"[A-Za-z]\w{0,62}[A-Za-z0-9]", name, re.ASCII)
        assert name.lower() not in SPSS_KEYWORDS


def test_statistics_have_the_attempt_that_counts_with_its_corrections(planted, exported):
    rows = table(exported(*ALL), "statistics").set_index(["participant", "step"])
    assert rows.index.is_unique
    own = rows.loc["P-01"]
    assert own["attempt"].to_dict() == {"rest": 1, "stroop": 2, "n/a": 1, "walk": 1}
    assert own.loc["rest", ["self_stress", "age", "sex"]].tolist() == [15, 30, "female"]
    assert own["self_pain"].isna().all()
    rehearsed = rows.loc["rehearsal1"]
    rates = [step.heart_rate_bpm for step in next(figures_of(planted.sessions()[:1])).steps]
    assert rehearsed["heart_rate_bpm"].tolist() == rates
    assert rehearsed["heart_rate_change_bpm"].tolist() == pytest.approx([0, rates[1] - rates[0]])
    assert rehearsed["simulated"].all()


def test_an_excluded_attempt_is_listed_but_gives_no_trial_or_rating(exported):
    steps, trials, ratings = (
        table(exported(*ALL), name).query("participant == 'P-01' and step == 'stroop'")
        for name in ("steps", "trials", "ratings")
    )
    assert steps["outcome"].tolist() == ["excluded", "completed"]
    assert trials[["word", "attempt", "practice"]].to_numpy().tolist() == [
        ["kept", 2, 1],
        ["kept", 2, 0],
    ]
    assert ratings["attempt"].tolist() == [2]


def test_features_are_there_for_those_who_have_the_signals(exported):
    body, spoken = (table(exported(*ALL), name) for name in ("features", "voice_features"))
    assert body.query("participant == 'P01'")["hr_mean_bpm"].tolist() == [
        pytest.approx(64, abs=0.5)
    ]
    assert len(spoken.query("participant == 'rehearsal1'").dropna()) > 0
    assert spoken.shape[1] == 4 + len(voice.functional_names())
    assert not (exported("csv") / "voice_features.csv").exists()


@pytest.mark.parametrize("options", [ALL, ("bids", "voice", "notes", "dates")])
def test_text_stays_text_and_negative_numbers_stay_numbers(exported, options):
    cells = set()
    for path in exported(*options).rglob("*.[ct]sv"):
        with path.open(encoding="utf-8", newline="") as file:
            rows = list(csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t"))
        assert len({len(row) for row in rows}) == 1
        cells.update(*rows)
    risky = [cell for cell in cells if cell.startswith(FORMULA_STARTS)]
    assert all(float(cell) < 0 for cell in risky)
    assert not any(re.fullmatch(r"'-[\d.]+", cell) for cell in cells)
    assert options != ALL or (risky and HOSTILE in map(as_typed, cells))
