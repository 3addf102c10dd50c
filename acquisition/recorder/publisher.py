"""Publishing steps and scores to Lab Streaming Layer. Only a study that turns it on does."""

import json
import math

from acquisition.libraries import lab_streaming_layer
from study.clock import Clock
from study.events import Event
from study.scores import Score
from study.session.writer import Row

_PUBLISHED = ("step_start", "step_end", "marker")  # never notes, ratings or health answers


class Publisher:
    def __init__(self, source_id: str, clock: Clock) -> None:
        self._lsl, self._clock = lab_streaming_layer(), clock
        lsl = self._lsl
        steps = lsl.StreamInfo("Stresslab steps", "Markers", 1, 0, "string", f"{source_id}-steps")
        scores = lsl.StreamInfo(
            "Stresslab stress", "Stress", 3, 0, "float32", f"{source_id}-stress"
        )
        scores.set_channel_labels(["stress", "low", "high"])
        self._steps, self._scores = lsl.StreamOutlet(steps), lsl.StreamOutlet(scores)
        self._scored_until_s = -math.inf

    def publish(self, row: Row) -> None:
        if isinstance(row, Event) and row.kind in _PUBLISHED:
            text = json.dumps({"event": row.kind, "step": row.details.get("name")})
            self._steps.push_sample([text], self._lsl_time(row.time_s))
        elif isinstance(row, Score) and row.time_s > self._scored_until_s:
            self._scored_until_s = row.time_s
            values = [
                math.nan if value is None else value for value in (row.stress, row.low, row.high)
            ]
            self._scores.push_sample(values, self._lsl_time(row.time_s))

    def _lsl_time(self, time_s: float) -> float:
        return float(self._lsl.local_clock() - self._clock.now_s() + time_s)
