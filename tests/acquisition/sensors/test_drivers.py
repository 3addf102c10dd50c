"""Each driver through the real bleak or pyserial, against an emulator that drops and comes back."""

import itertools
import time

import numpy as np
import pytest
import serial

from acquisition.sensors import open_sensors
from study.errors import StresslabError
from tests.acquisition.listener import listening_to
from tests.rigs import wait_for
from tests.rigs.ble_devices import Movesense, Strap, VernierBelt
from tests.rigs.serial_devices import BioHarness, Bitalino


def through_a_drop(heard, channel, drop, come_back):
    """Returns the chunks from before the drop, and the gap that it left."""
    wait_for(lambda: len(heard.of(channel)) >= 4 and heard.reports[-1][0] == "connected", 15)
    drop()
    wait_for(lambda: heard.reports[-1][0] == "lost")
    before = heard.of(channel)
    time.sleep(1)
    wait_for(lambda: heard.clock.now_s() > before[-1].last_s + 1)  # it may have been placed late
    come_back()
    wait_for(
        lambda: len(heard.of(channel)) > len(before) and heard.reports[-1][0] == "connected", 15
    )
    chunks = heard.of(channel)
    assert all(a.last_s < b.first_s for a, b in itertools.pairwise(chunks))
    return before, chunks[len(before)].first_s - before[-1].last_s


def joined(chunks):
    return np.concatenate([chunk.samples for chunk in chunks])


@pytest.mark.parametrize(
    ("spec", "make", "channel", "channels", "words"),
    [
        ("movesense", Movesense, "ecg", "ecg acc gyro mag quat", "Movesense 2203"),
        (
            "movesense:000123",
            lambda: Movesense(256, replies=False),
            "ecg",
            "ecg acc gyro mag quat",
            "",
        ),
        ("vernier", VernierBelt, "resp", "resp", "battery 64%"),
        ("heart-rate", Strap, "rr", "rr hr", "battery 85%"),
    ],
)
def test_a_bluetooth_driver(radio, spec, make, channel, channels, words):
    device = radio.add(make())

    def leave():
        device.in_reach = False
        radio.drop(device)

    with listening_to(spec) as heard:
        before, gap_s = through_a_drop(
            heard, channel, leave, lambda: setattr(device, "in_reach", True)
        )
    assert {chunk.stream.channel for chunk in heard.chunks} == set(channels.split())
    assert gap_s > 1 and heard.told(words)
    if channel == "rr":
        assert joined(before)[:4].tolist() == [501, 523, 502, 522]
    else:
        assert set(np.diff(joined(before))) == {1}
        steps_s = [b.first_s - a.last_s for a, b in itertools.pairwise(before)]
        assert max(steps_s) < before[0].stream.longest_step_s


def test_an_h10_with_old_firmware_says_so_and_gives_intervals(radio):
    radio.add(Strap()).name = "Polar H10 00000001"
    with listening_to("polar-h10") as heard:
        wait_for(lambda: heard.of("rr"))
    assert heard.told("firmware is too old")


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (("Connect", "org.bluez.Error.Failed", "Device or resource busy"), "busy with another app"),
        (("StartDiscovery", "org.freedesktop.DBus.Error.AccessDenied", "no"), "not allowed to use"),
    ],
)
def test_each_bluetooth_refusal_has_its_own_sentence(radio, refusal, words):
    radio.add(Strap())
    radio.refusal = refusal
    with listening_to("heart-rate") as heard:
        wait_for(lambda: heard.reports[1:])
    assert words in heard.reports[1][1]


def test_the_bioharness(tmp_path):
    with BioHarness(tmp_path) as device, listening_to(f"bioharness:{device.port}") as heard:
        wait_for(lambda: bytes.fromhex("0223000003") in device.heard)
        before, gap_s = through_a_drop(heard, "ecg", device.unplug, device.plug_in)
    assert set(np.diff(joined(before)) % 1024) == {1} and gap_s > 1
    assert {c.stream.channel for c in heard.chunks} == {"ecg", "resp", "acc", "rr", "hr", "br"}
    assert set(heard.samples("rr")) == {504} and heard.told("battery 55%")


def test_the_bitalino_puts_each_port_s_sensor_in_its_own_channel(tmp_path):
    with Bitalino(tmp_path) as device:
        with listening_to(f"bitalino:{device.port},A6=acc,a4=resp,A1=eda,A2=ecg, A3=bvp") as heard:
            before, gap_s = through_a_drop(heard, "eda", device.unplug, device.plug_in)
        wait_for(lambda: device.heard.endswith(b"\xff"))
    assert set(np.diff(joined(before)) % 1024) == {1} and gap_s > 1
    assert [set(heard.samples(c)) for c in ("bvp", "resp", "acc")] == [
        {7 - 512},
        {8 - 512},
        {9 * 16 - 504},
    ]
    assert device.heard.startswith(bytes([0xFF, 0xC3, 0b101111 * 4 + 1]))


def test_a_port_that_is_busy_or_absent_has_its_own_sentence(tmp_path):
    with (
        BioHarness(tmp_path) as device,
        serial.Serial(str(device.port), exclusive=True),
        listening_to(f"bioharness:{device.port}") as busy,
        listening_to(f"bioharness:{tmp_path}/none") as absent,
    ):
        wait_for(lambda: busy.told("is busy") and absent.told("pair it"))


@pytest.mark.parametrize(
    "spec",
    [
        "bioharness",
        "bitalino:COM5",
        "bitalino:COM5,A7=ecg",
        "bitalino:COM5,A1=ecg,A2=ecg",
        "bitalino:COM5,A1=ecg,A1=eda",
    ],
)
def test_an_incomplete_serial_spec_is_refused(spec):
    with pytest.raises(StresslabError, match="port"):
        open_sensors([spec], seed=0)
