import io
import json
import socket
import struct
from base64 import b64encode

import numpy as np
import pytest
import soundfile

from study.errors import StresslabError
from study.session.linked import LinkedSession
from tests.sessions import consenting
from tests.teams import EPOCH_S, free_port, watching
from workflows.field.link.settings import LinkSettings
from workflows.field.link.tokens import revoke_token
from workflows.field.watch import Enlistment, Watch


def ecg(first_s, seconds=5, **changes):
    """Each sample is its own time in milliseconds."""
    values = np.arange(first_s * 1000, (first_s + seconds) * 1000, 10).tolist()
    block = {"channel": "ecg", "unit": "mV", "rate_hz": 100, "first_s": EPOCH_S + first_s}
    return {"blocks": [block | {"values": values} | changes]}


def sound(seconds, rate_hz=44_100, kind="WAV"):
    file, times_s = io.BytesIO(), np.arange(int(seconds * rate_hz)) / rate_hz
    soundfile.write(file, 0.5 * np.sin(2 * np.pi * 440 * times_s), rate_hz, format=kind)
    return file.getvalue()


def polar(first, count):
    def frame(n):
        samples = b"".join(v.to_bytes(3, "little") for v in range(73 * n, 73 * (n + 1)))
        return struct.pack("<BQB", 0, round((n + 1) * 73 / 130 * 1e9), 0) + samples

    delays_s = np.random.default_rng(first).uniform(0, 0.1, count)
    packets = [
        [EPOCH_S + 1 + (n + 1) * 73 / 130 + delay_s, b64encode(frame(n)).decode()]
        for n, delay_s in enumerate(delays_s, first)
    ]
    return {"driver": "polar-h10", "packets": packets}


def test_late_repeated_and_out_of_order_packages_land_once_in_their_place(study):
    with watching(study) as team:
        phone, strap, slow = team.add("P01", "P02", "P03")
        team.go_to(100)
        order = [3, 0, 3, 2, 0, 5, 1]
        statuses = [phone.put(n, "samples", ecg(5 * n))[0] for n in order]
        assert statuses == [201, 201, 200, 201, 200, 201, 201]
        assert phone.put(3, "samples", ecg(50))[0] == 409  # a number is used once
        assert phone.put(9, "samples", ecg(2))[0] == 409  # and so is a stretch of time
        assert phone.put(9, "samples", ecg(50, unit="V"))[0] == 409
        for number, first_s in ((20, 70), (21, 74.95)):  # stamped a little early
            assert phone.put(number, "samples", ecg(first_s))[0] == 201
        for number, stress, time_s in ((31, 70, 90), (30, 0.0, 30), (31, 70, 90)):
            phone.put(number, "rating", {"stress": stress, "time_s": EPOCH_S + time_s})
        phone.put(33, "voice", sound(2, kind="FLAC"))
        phone.put(32, "voice", sound(1), query={"start_s": EPOCH_S + 40})
        for number in (0, 1, 3, 1, 2, 4):
            assert strap.put(number, "packets", polar(9 * number, 9))[0] in (200, 201)

        # A clock that is an hour behind, and a first package that takes 20 s to get through.
        slow.ask("GET", "/v1/P03/phone", Sent_At=str(EPOCH_S + 100 - 3600))
        team.go_to(120)
        behind = {"blocks": [ecg(95)["blocks"][0] | {"first_s": EPOCH_S + 95 - 3600}]}
        assert slow.put(0, "samples", behind, Sent_At=str(EPOCH_S + 100 - 3600))[0] == 201
        # Its clock is then set right, or further back. What was measured before still lands.
        assert "jumped" in slow.put(1, "samples", ecg(110))[1]["error"]
        for number, first_s, set_by_s in ((2, 100, 0), (3, 105, -7200)):
            waiting = ecg(first_s - 3600)
            sent_at = str(EPOCH_S + 120 + set_by_s)
            assert slow.put(number, "samples", waiting, Sent_At=sent_at)[0] == 201
        slow.ask("GET", "/v1/P03/other")  # so too if the clock is set before the first package
        rating = {"stress": 5, "time_s": EPOCH_S + 115}
        slow.put(0, "rating", rating, sender="other", Sent_At=str(EPOCH_S + 120 + 40))

    with LinkedSession(phone.path) as session:
        stored = session.read("ecg", 0, 70)
        np.testing.assert_allclose(stored.times_s, stored.values / 1000, atol=1e-5)
        assert len(stored) == 5 * 500 and np.allclose(stored.gaps(), [(20, 25)])
        squeezed = session.read("ecg", 70 - 1e-3)
        assert len(squeezed) == 1000 and np.diff(squeezed.times_s).min() > 0.0098
        steps = {(s.kind, round(s.end_s, 3), s.stress) for s in session.steps() if s.kind != "rest"}
        assert steps == {
            ("report", 90, 70),
            ("report", 30, 0),
            ("message", 41, None),
            ("message", 100, None),
        }
        tone = session.read("audio", 40, 42).values
        assert len(tone) == 16_000 and np.abs(np.fft.rfft(tone)).argmax() == 440
    with LinkedSession(strap.path) as session:
        stored = session.read("ecg")
        np.testing.assert_allclose(stored.values, np.arange(45 * 73) / 1000)
        assert np.abs(stored.times_s - 1 - np.arange(1, 45 * 73 + 1) / 130).max() < 0.11
        assert np.diff(stored.times_s).min() > 0
    with LinkedSession(slow.path) as session:
        assert session.extent("ecg") == pytest.approx((95, 110))
        assert [s.end_s for s in session.steps() if s.ratings] == [pytest.approx(115)]


MALFORMED = [
    ("samples", b"", "cannot be read"),
    ("samples", b"[" * 100_000, "cannot be read"),
    ("samples", b"\xff\xfe", "cannot be read"),
    ("samples", ecg(0, channel="../x"), "channel must be"),
    ("samples", ecg(0, device="a@b"), "device"),
    ("samples", ecg(0, rate_hz=None), "needs a rate_hz"),
    ("samples", ecg(0, rate_hz=10), "from 50"),
    ("samples", ecg(0, rate=100), "rate"),
    ("samples", ecg(0, values=[]), "one or more"),
    ("samples", ecg(0, values=[1, float("nan")]), "finite"),
    ("samples", ecg(0, values=[1e300]), "too large"),
    ("samples", ecg(0, channel="acc"), "rows of 3"),
    ("samples", ecg(0, channel="acc", values=[[1, 2, 3], [1]]), "rows of 3"),
    ("samples", ecg(0, values=None, data="AAAA", type="int16"), "single numbers"),
    ("samples", ecg(0, values=None, data="AAAA", type="object"), "type must be"),
    ("samples", ecg(0, last_s=EPOCH_S + 20), "does not agree"),
    ("samples", ecg(0, channel="rr", unit="ms", rate_hz=None), "above zero"),
    ("samples", {"blocks": ecg(0)["blocks"] * 2}, "overlap"),
    ("samples", ecg(-10), "before the recording"),
    ("samples", ecg(200), "past its sending"),
    ("samples", {"blocks": [ecg(0, 1, device=f"d{n}")["blocks"][0] for n in range(33)]}, "32"),
    ("packets", polar(0, 2) | {"driver": "replay"}, "driver must be"),
    ("packets", polar(0, 2) | {"packets": polar(0, 2)["packets"][::-1]}, "order"),
    ("voice", b"RIFF" + bytes(100), "WAV, FLAC"),
    ("voice", sound(0.05), "lasts"),
    ("voice", sound(125, 8000, "FLAC"), "lasts"),
    ("rating", {"stress": 101}, "stress"),
    ("rating", {"stress": True}, "stress"),
    ("rating", {"stress": 50, "time_s": 5}, "before the recording"),
]


def test_what_has_no_right_token_or_no_sound_body_is_refused_and_leaves_nothing(study):
    with watching(study) as team:
        phone, other, quiet = team.add("P01", "P02", consenting("P03", ["physiology"]))
        team.go_to(150)
        own, rating = phone.invitation.token, {"stress": 50}
        for token in ("", "x", own[:-1], "é", other.invitation.token):
            assert phone.put(0, "rating", rating, token=token)[0] == 401
            for path in ("/v1/P01/phone", "/w/P01", f"/w/P01?token={token.encode().hex()}", "/"):
                assert phone.ask("GET", path, token=token)[0] == 401
        assert phone.ask("GET", f"/w/P01?token={other.invitation.token}")[0] == 401
        assert phone.ask("GET", "/v1/P09/phone")[0] == 401
        for kind, body, said in MALFORMED:
            status, answer = phone.put(0, kind, body)
            assert status == 422 and said in answer["error"], (said, answer)
        assert phone.put(0, "rating", rating, Sent_At="nan")[0] == 422
        for kind, size in (("rating", 1001), ("samples", 2_000_001), ("voice", 10**12)):
            assert phone.put(0, kind, None, Content_Length=str(size))[0] == 413
        assert phone.put(0, "rating", iter([b"{}"]))[0] == 411
        assert phone.put(0, "rating", b"x", Content_Encoding="gzip")[0] == 422
        assert phone.ask("GET", "/v1/P01/phone/0/samples")[0] == 405
        assert phone.ask("GET", "/v1/P01/phone") == (
            200,
            {"permissions": ["physiology", "voice"], "baseline": True, "latest": None},
        )
        assert not phone.wearer.monitor.session.streams()
        assert not phone.wearer.monitor.session.steps()

        revoke_token(phone.wearer.recording.live)
        assert phone.put(0, "rating", rating)[0] == 401
        renewed = team.watch.invitation(phone.wearer).partition("token=")[2].partition("#")[0]
        assert [phone.put(0, "rating", rating, token=t)[0] for t in (own, renewed)] == [401, 201]

        assert quiet.put(0, "voice", sound(1))[0] == 403
        assert quiet.put(1, "samples", ecg(0))[0] == 201
        study.save_participant(consenting("P03", ["voice"]))
        team.until(lambda: quiet.wearer.monitor.permissions == {"voice"})
        assert quiet.put(2, "samples", ecg(5))[0] == 403
        team.go_to(170)
        study.save_participant(consenting("P03"))
        team.until(lambda: "physiology" in quiet.wearer.monitor.permissions)
        team.go_to(180)
        unagreed = [quiet.put(2, "samples", ecg(first_s))[0] for first_s in (148, 160, 168)]
        assert unagreed == [403] * 3  # measured without consent, though it has come back since
        assert quiet.put(2, "voice", sound(1), query={"start_s": EPOCH_S + 100})[0] == 403
        assert quiet.put(3, "samples", ecg(172))[0] == 201

        filler = json.dumps({"blocks": []}).ljust(2_000_000)
        assert 429 in (other.put(0, "samples", filler)[0] for _ in range(60))
        assert phone.put(1, "rating", rating, token=renewed)[0] == 201
    assert not other.path.exists() and not list(study.folder.rglob("token"))
    with LinkedSession(quiet.path) as session:
        assert [p.number for p in session.packages()] == [1, 3] and set(session.streams()) == {
            "ecg"
        }


def test_the_link_is_off_until_it_is_turned_on_and_is_off_again_for_the_next_watch(study):
    settings = LinkSettings(address="127.0.0.1", port=free_port())
    watch = Watch(study)
    assert not watch.link_is_on
    with pytest.raises(StresslabError, match="Another Stresslab"):
        Watch(study)
    for address in ("0.0.0.0", "", "localhost"):
        with pytest.raises(StresslabError, match="has no address"):
            watch.turn_link_on(settings.model_copy(update={"address": address}))
    with (
        socket.create_server((settings.address, settings.port)),
        pytest.raises(StresslabError, match="in use"),
    ):
        watch.turn_link_on(settings)
    certificate, key = settings.key_pair()
    assert key.stat().st_mode & 0o077 == 0 and study.folder not in key.parents
    with pytest.raises(StresslabError, match="not the key"):
        watch.turn_link_on(settings.model_copy(update={"certificate": certificate}))
    assert not watch.link_is_on
    watch.turn_link_on(settings)
    with pytest.raises(StresslabError, match="has no address"):
        watch.turn_link_on(settings.model_copy(update={"address": "localhost"}))
    assert watch.link_is_on
    watch._lock.release()  # as if it had been killed before anyone was added
    watch = Watch(study)
    assert not watch.link_is_on
    watch.close()


@pytest.mark.parametrize(
    ("who", "said"),
    [
        (Enlistment(consenting("P01").model_copy(update={"consents": []})), "No consent"),
        (Enlistment(consenting("P01", ["sharing"])), "has not agreed"),
        (Enlistment(consenting("P01"), ["polar-h10"]), "ID of this wearer’s own"),
        (Enlistment(consenting("P01"), ["replay:gone.edf"]), "gone.edf"),
        (Enlistment(consenting("P01"), baseline_from="../x.session"), "no finished session"),
    ],
)
def test_a_wearer_who_cannot_be_recorded_rightly_is_refused_at_once(study, who, said):
    watch = Watch(study)
    with pytest.raises(StresslabError, match=said):
        watch.claim(who)
    watch.close()
    assert not study.codes()
