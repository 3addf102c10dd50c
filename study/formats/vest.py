"""The columns of the smart vest's own tables, which hold raw counts."""

from typing import NamedTuple

from study.formats.channels import Label


class VestColumn(NamedTuple):
    unit: str
    scale: float
    rate_hz: float


# From the paper's Table 1. It prints the accelerometer's 0.97 × 10⁻³ g as "0.9710⁻³".
_COLUMNS = {
    "ecg": VestColumn("mV", 0.8, 250),
    "ecgquality": VestColumn("", 1, 5),
    "ecghr": VestColumn("bpm", 1, 5),
    "ecgrr": VestColumn("ms", 1000 / 250, 5),  # counted in samples of the ECG
    "ecghrv": VestColumn("ms", 1, 60),
    **{f"acc{axis}": VestColumn("g", 0.97e-3, 25) for axis in "xyz"},
    **{f"gyro{axis}": VestColumn("°/s", 0.122, 25) for axis in "xyz"},
    **{f"mag{axis}": VestColumn("µT", 0.6, 25) for axis in "xyz"},
    **{f"q{axis}": VestColumn("quaternion", 2**-14, 25) for axis in "0123"},
    "resppiezo": VestColumn("mV", 0.8, 25),
    "br": VestColumn("breaths/min", 1, 5),
    "ba": VestColumn("", 1, 15),
}


def vest_column(label: Label) -> VestColumn | None:
    """Only by its full name, such as "ECG Value": any table may have a column called "ECG"."""
    return _COLUMNS.get(label.name.removesuffix("value")) if label.name.endswith("value") else None
