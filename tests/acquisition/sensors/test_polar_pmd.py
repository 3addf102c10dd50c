import json
import struct

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from acquisition.sensors import polar_pmd as pmd


def vectors(shared, name):
    return json.loads((shared / "reference/vectors" / name).read_text())["vectors"]


def test_the_maker_s_packets_decode_to_their_stated_values(shared):
    for vector in vectors(shared, "polar_pmd_data.json"):
        frame, expected = pmd.decode_frame(bytes.fromhex(vector["hex"])), vector["decoded"]
        assert frame.measurement == expected["type"]
        assert frame.last_sample_ns == expected["timestamp_ns"]
        assert frame.samples.tolist() == expected["samples"]


def test_replies_give_their_status_and_a_feature_list_is_no_reply(shared):
    for vector in vectors(shared, "polar_pmd_control.json"):
        command = bytes.fromhex(vector["request"] or "0100")
        status = pmd.reply_status(bytes.fromhex(vector["reply"]), command)
        assert status == vector["decoded"].get("status")


def test_the_start_commands_are_the_maker_s():
    assert pmd.start_command(pmd.ECG).hex() == "02000001820001010e00"
    assert pmd.start_command(pmd.ACC).hex() == "0202020108000001320001011000"


@given(st.lists(st.integers(-(2**23), 2**23 - 1), min_size=1, max_size=73), st.integers(0, 2))
def test_any_ecg_decodes_and_a_cut_off_frame_invents_nothing(samples, cut):
    body = b"".join(sample.to_bytes(3, "little", signed=True) for sample in samples)
    packet = struct.pack("<BQB", 0, 5, 0) + body
    frame = pmd.decode_frame(packet[: len(packet) - cut])
    assert frame is None if cut else frame.samples.tolist() == samples


@given(
    st.sampled_from([0, 2, 7]), st.sampled_from([0, 1, 2, 0x80, 0x81, 9]), st.binary(max_size=60)
)
def test_any_bytes_give_whole_samples_or_nothing(measurement, frame_type, payload):
    frame = pmd.decode_frame(struct.pack("<BQB", measurement, 5, frame_type) + payload)
    if frame is not None:
        assert frame.samples.shape[1:] == ((3,) if measurement == pmd.ACC else ())
        assert frame.samples.dtype == np.int32 and frame.samples.size <= 8 * len(payload)
