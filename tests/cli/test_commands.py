import csv
import json
import os
import re
import signal
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import pytest

from acquisition.sensors.bioharness_frames import BioHarnessDecoder
from study.session.reader import Session
from tests.protocol.bench import protocol_of
from tests.rigs import wait_for
from tests.rigs.ble_devices import Movesense, Strap, VernierBelt
from tests.rigs.bluez import Peripheral
from tests.rigs.polar_h10 import PolarH10
from tests.rigs.serial_devices import BioHarness


def table(done):
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(done.stdout.splitlines()))


def test_a_rehearsal_plays_the_whole_protocol_and_its_live_scores_are_the_offline_ones(
    stresslab, tmp_path
):
    path = stresslab(
        "rehearse", tmp_path / "new", "--protocol", "paper", "--speed", 5000
    ).stdout.strip()
    done = stresslab("info", path, "--json")
    facts = json.loads(done.stdout)
    assert "simulated" in done.stderr
    assert facts["rehearsal"] and facts["simulated"] and facts["outcome"] == "completed"
    assert re.fullmatch(r"[\d-]{10}T[\d:]{8}\.\d{3}[+-]\d\d:\d\d", facts["started_at"])
    assert (facts["streams"]["ecg"]["rate_hz"], facts["streams"]["ecg"]["gaps"]) == (250, [])
    assert list(Path(path).parent.iterdir()) == [Path(path)]

    rows = table(stresslab("score", path))
    with Session(Path(path)) as session:
        live = [(str(s.time_s), str(s.stress or ""), s.reason) for s in session.scores()]
    assert [(row["time_s"], row["stress"], row["reason"]) for row in rows] == live
    at_end = {step["name"]: rows[int(step["end_s"] // 5) - 1] for step in facts["steps"]}
    assert float(at_end["music"]["stress"]) < 50 < float(at_end["subtraction"]["stress"])
    assert at_end["stairs"]["reason"] == at_end["shoes"]["reason"] == "moving"


@pytest.mark.cold_start
def test_the_same_seed_gives_the_same_rehearsal_at_any_speed(stresslab, tmp_path):
    steps = (f'kind="{kind}", seconds=20, ratings=["stress"]' for kind in ("stroop", "subtraction"))
    (protocol := tmp_path / "own.toml").write_text(protocol_of(*steps).toml)

    def rehearsed(speed):
        options = "--protocol", protocol, "--seed", 7, "--speed", speed
        with Session(Path(stresslab("rehearse", tmp_path, *options).stdout.strip())) as session:
            return session.steps(), session.read("ecg").values.tolist()

    assert rehearsed(150) == rehearsed(9000)


def test_record_stops_after_its_seconds_and_numbers_the_visits(stresslab, tmp_path):
    for visit, code in enumerate(["P01", "p01"], start=1):
        before = datetime.now().astimezone()
        options = "--participant", code, "--device", "simulated", "--seconds", 1
        path = Path(stresslab("record", tmp_path / "a study", *options).stdout.strip())
        assert path.name == f"P01_visit-{visit}.session"
        with Session(path) as session:
            assert session.finished and session.started_at > before
            assert 1 <= session.extent("ecg")[1] < 2 and 1 <= session.extent("audio")[1] < 2


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_however_record_is_ended_the_session_is_one_finished_file(stresslab, tmp_path, ending):
    options = "--participant", "P01", "--device", "simulated"
    with stresslab("record", tmp_path, *options, wait=False) as process:
        path = Path(process.stdout.readline().strip())
        time.sleep(0.5)
        process.send_signal(ending)
        assert "Traceback" not in process.stderr.read()
    wait_for(lambda: not list(path.parent.glob("*-wal")))
    with Session(path) as session:
        assert session.finished and session.extent("ecg")[1] > 0.5


def test_record_ends_with_its_replay(stresslab, tmp_path):
    (tmp_path / "rr.csv").write_text("rr_ms\n500\n510\n")
    done = stresslab(
        "record", tmp_path, "--participant", "A", "--device", f"replay:{tmp_path}/rr.csv"
    )
    assert [row["time_s"] for row in table(stresslab("beats", done.stdout.strip()))] == [
        "0.5000",
        "1.0100",
    ]


def test_score_takes_several_files_and_names_each_as_given(stresslab, shared):
    names = "./ecg-subtraction/e00.edf", "rr-maths-exercise/g12.csv"
    rows = table(stresslab("score", *names, "--baseline", "10:70", cwd=shared / "data"))
    assert list(rows[0]) == [
        "recording",
        "time_s",
        "stress",
        "low",
        "high",
        "reason",
        "body",
        "voice",
        "wrist",
    ]
    at = {(row["recording"], float(row["time_s"])): row for row in rows}
    assert at[names[0], 55]["reason"] == "warming up"
    assert at[names[0], 65]["reason"] == "no baseline yet"
    for name, rest_s, task_s in ((names[0], 150, 240), (names[1], 115, 200)):
        assert float(at[name, rest_s]["stress"]) < 50 < float(at[name, task_s]["stress"])


def test_one_bad_file_does_not_cost_the_others_and_a_formula_stays_a_path(stresslab, tmp_path):
    (tmp_path / "=1+1.csv").write_text("rr_ms\n800\n")
    done = stresslab("score", "gone.edf", "=1+1.csv", cwd=tmp_path)
    assert done.returncode == 1 and "gone.edf" in done.stderr
    assert done.stdout.splitlines()[1:] == ["./=1+1.csv,0.8,,,,warming up,,,"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["record", "", "--participant", "P1", "--device", "simulated"], "blank"),
        (
            ["record", "rr.csv/study", "--participant", "P1", "--device", "simulated"],
            "Not a directory",
        ),
        (["record", "study", "--participant", "P1", "--device", "polar-h10"], "stresslab consent"),
        (["record", "study", "--participant", "../P1", "--device", "simulated"], "code"),
        (["record", "study", "--participant", "P1", "--device", "replay:gone.edf"], "gone.edf"),
        (["rehearse", "study", "--protocol", "long"], "stress, paper, short"),
        (["rehearse", "study", "--device", "polar-h10", "--speed", "9"], "cannot be sped up"),
        (["score", "rr.csv", "--baseline", "60"], "0:60"),
        (["score", "rr.csv", "--model", "rr.csv"], "rr.csv cannot be read"),
        (["open", "."], "not a study"),
    ],
)
def test_a_failure_is_one_sentence_and_leaves_no_session(stresslab, tmp_path, arguments, words):
    (tmp_path / "rr.csv").write_text("rr_ms\n800\n")
    done = stresslab(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert words in done.stderr
    assert not [*tmp_path.rglob("*.session"), *tmp_path.rglob("participant.json")]


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("cli.app", "numpy pydantic PySide6"),
        ("acquisition.recorder.__main__", "scipy pandas PySide6 neurokit2"),
        ("gui.main_window", "scipy.signal pandas sklearn neurokit2"),
    ],
)
def test_heavy_libraries_stay_out_of_the_light_processes(module, heavy):
    code = f"import sys, {module}; print(*set(sys.modules) & set({heavy.split()}))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_devices_lists_what_is_in_reach_with_signal_and_battery(stresslab, radio, sound):
    for device in (PolarH10([0]), Movesense(), VernierBelt(), Strap(), Peripheral()):
        radio.add(device)
    found = json.loads(stresslab("devices", "--seconds", 2, "--json").stdout)
    assert {
        entry["spec"]: entry["battery_percent"] for entry in found if "Serial" not in entry["name"]
    } == {
        "polar-h10:Polar H10 0A1B2C3D": 85,
        "movesense:Movesense 220330000123": None,
        "vernier:GDX-RB 0K1000A1": None,
        "heart-rate:Chest strap 4711": 85,
        "microphone:default": None,
    }
    assert found[0]["rssi_dbm"] in (-50, -51)


@pytest.mark.alone
def test_several_real_drivers_record_at_once_on_one_clock(stresslab, radio, tmp_path):
    radio.add(Movesense())
    radio.add(VernierBelt())
    with BioHarness(tmp_path) as harness:
        specs = "movesense:Movesense 220330000123", "vernier:0K1000A1", f"bioharness:{harness.port}"
        devices = [word for spec in specs for word in ("--device", spec)]
        stresslab("consent", tmp_path / "s", "A", "--form", "1", "--allow", "physiology")
        done = stresslab("record", tmp_path / "s", "--participant", "A", *devices, "--seconds", 4)
    facts = json.loads(stresslab("info", done.stdout.strip(), "--json").stdout)
    sources = {name: facts["streams"][name]["device"] for name in ("ecg", "ecg@bioharness", "resp")}
    assert list(sources.values()) == ["movesense", "bioharness", "vernier"]
    for name in sources:
        assert facts["streams"][name]["end_s"] == pytest.approx(facts["end_s"], abs=0.5)


def test_doctor_passes_a_sound_computer_and_names_each_fault_of_another(
    stresslab, radio, sound, study
):
    assert stresslab("doctor", study.folder).returncode == 0
    radio.set_powered(False)
    no_sound = os.environ | {"PULSE_SERVER": "unix:/nowhere"}
    done = stresslab("doctor", env=no_sound)
    problems = [line for line in done.stdout.splitlines() if line.startswith("PROBLEM")]
    assert done.returncode == 1 and len(problems) == 3
    for line, words in zip(
        problems, ["No microphone", "No speakers", "Bluetooth is off"], strict=True
    ):
        assert words in line


def test_doctor_saves_raw_bytes_that_decode(stresslab, tmp_path):
    with BioHarness(tmp_path) as harness:
        stresslab("doctor", "--capture", f"bioharness:{harness.port}", "--seconds", 1, cwd=tmp_path)
    lines = map(json.loads, (tmp_path / "capture.jsonl").read_text().splitlines())
    assert BioHarnessDecoder("d").feed(
        bytes.fromhex("".join(line.get("hex", "") for line in lines))
    )
