import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from study.annotation.trace import Trace, frame_count


def test_a_pause_in_the_pointer_leaves_no_hole_and_no_short_trace():
    """https://github.com/jmgirard/DARMA/issues/9"""
    times_s = np.r_[0:70, 130:160] / 100
    frames = Trace.until(2.0, times_s, times_s * 10).frames(frame_count(2.0))
    assert len(frames) == 50
    assert not np.isnan(frames).any()
    assert set(frames[18:32].round(6)) == {6.9}
    assert set(frames[40:].round(6)) == {15.9}


@st.composite
def takes(draw):
    frames = sorted(draw(st.sets(st.integers(0, 50), min_size=2, max_size=8)))
    return frames, draw(
        st.lists(st.integers(0, 100), min_size=len(frames) - 1, max_size=len(frames) - 1)
    )


@given(st.lists(takes(), min_size=1, max_size=5), st.integers(0, 49))
def test_each_take_replaces_just_the_stretch_that_it_covers(several, first):
    expected, trace = np.full(50, np.nan), None
    for frames, values in several:
        expected[frames[0] : frames[-1]] = np.repeat(values, np.diff(frames))
        take = Trace.until(frames[-1] / 25, np.array(frames[:-1]) / 25, np.array(values, float))
        trace = take.over(trace) if trace else take
    np.testing.assert_equal(trace.frames(50), expected)
    np.testing.assert_equal(trace.part(first / 25, 2).all_frames(), expected[first:])
