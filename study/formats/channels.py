"""Turning the labels that people give their columns into standard channels."""

import re
from dataclasses import dataclass

_WORDS = {
    "ecg": "ecg ekg electrocardiogram",
    "rr": "rr rri ibi nn rrinterval rrintervals ecgrr",
    "resp": "resp rsp respiration breathing resppiezo",
    "acc": "acc accel acceleration accelerometer",
    "gyro": "gyro gyr gyroscope",
    "mag": "mag magnetometer",
    "quat": "quat quaternion q",
    "bvp": "bvp ppg pleth",
    "eda": "eda gsr",
    "temp": "temp temperature",
    "emg": "emg",
    "hr": "hr heartrate ecghr",
    "br": "br breathingrate respirationrate resprate",
}
_CHANNEL_OF = {word: channel for channel, words in _WORDS.items() for word in words.split()}
# A column that names the ECG outright is preferred to these, and lead II to the other leads.
_LEADS = re.compile(r"(lead)?(?:(?P<second>(ml)?ii)|(ml)?(i|iii)|av[rlf]|v[1-6]?|mcl1|mv[12])")
AXES = {"acc": "xyz", "gyro": "xyz", "mag": "xyz", "quat": "wxyz"}
_ABOUT_A_SIGNAL = {"quality", "rate", "peaks", "status", "hrv", "amplitude", "phase"}
_ABOUT_A_SIGNAL |= {"differentiated", "derivative"}
_UNIT_WORDS = {"s", "sec", "seconds", "ms", "msec", "milliseconds", "us", "ns", "min"}
_UNIT_WORDS |= {"mv", "uv", "µv", "v", "g", "mg", "bpm"}
# Each unit's spelling, then the others that mean it.
_UNITS = (
    "mV millivolts, µV uv microvolts, V volts, g, mg, m/s² m/s2 m/s^2, ms msec milliseconds,"
    " s sec seconds, µS us microsiemens, °C degc celsius ºc, °/s deg/s dps, µT ut, bpm, Hz, mmHg"
)
_SPELLING = {word.casefold(): u.split()[0] for u in _UNITS.split(",") for word in u.split()}

_SIEMENS = "S", "mS"  # only their capital tells them from seconds
STANDARD_CHANNELS = tuple(_WORDS)
CHANNELS = tuple(
    name for c in _WORDS for name in ([f"{c}_{axis}" for axis in AXES[c]] if c in AXES else [c])
)


def spelled(unit: str) -> str:
    unit = unit.strip()
    return unit if unit in _SIEMENS else _SPELLING.get(unit.casefold(), unit)


@dataclass(frozen=True)
class Label:
    """A column's heading, taken apart. `ECG II [mV]` has the words (ecg, ii) and the unit mV."""

    text: str
    words: tuple[str, ...]
    unit: str

    @classmethod
    def parse(cls, text: str, unit: str = "") -> Label:
        name = text
        if bracketed := re.search(r"[\[(](.*?)[\])]", text):
            unit, name = bracketed[1].strip(), text.replace(bracketed[0], " ")
        words = re.findall(r"[^\W_]+", name.lower())
        if len(words) > 1 and words[-1] in _UNIT_WORDS:
            unit = words.pop()
        return cls(text.strip(), tuple(words), unit.strip())

    @property
    def name(self) -> str:
        return "".join(self.words)

    @property
    def channel(self) -> str | None:
        """One of CHANNELS."""
        known = self.channel_and_axis()
        return "_".join(filter(None, known)) if known else None

    @property
    def preference(self) -> int:
        """Of several columns of one channel, the lowest is the primary one."""
        lead = _LEADS.fullmatch(self.name.removeprefix("ecg"))
        return 0 if lead is None else 1 if lead["second"] else 2

    def channel_and_axis(self) -> tuple[str, str] | None:
        name = self.name.removesuffix("value")
        moving = _CHANNEL_OF.get(name[:-1], "")
        if moving in AXES:
            axis = dict(zip("0123", "wxyz", strict=True)).get(name[-1], name[-1])
            return (moving, axis) if axis in AXES[moving] else None
        if _LEADS.fullmatch(name):
            return "ecg", ""
        parts = () if _ABOUT_A_SIGNAL.intersection(self.words) else self.words
        for word in (name, *parts):
            channel = _CHANNEL_OF.get(re.sub(r"\d+[a-z]?$", "", word))
            if channel and channel not in AXES:
                return channel, ""
        return None
