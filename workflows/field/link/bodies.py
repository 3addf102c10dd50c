"""What the JSON of a package may hold."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from processing.beats import LOWEST_RATE_HZ
from study.formats.channels import AXES, STANDARD_CHANNELS
from study.signals import DEVICE_RATES, MIC_LEVEL, Origin
from workflows.field.link.refusal import RefusedError

MOST_BLOCKS = 2000
SAMPLE_TYPES = "int8 uint8 int16 uint16 int32 uint32 int64 float32 float64"
_FASTEST_HZ, _AUDIO_HZ = 4000, (8000, 96_000)

Time = Annotated[float, Field(ge=0, le=1e11)]  # Unix seconds, by the sender's clock


class _Strict(BaseModel):
    """A misspelt name would otherwise be a silent default."""

    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, val_json_bytes="base64", ser_json_bytes="base64"
    )


class Block(_Strict):
    """An unbroken run of one channel's samples."""

    channel: str = Field(max_length=20)
    unit: str = Field(min_length=1, max_length=20)
    first_s: Time
    last_s: Time | None = None
    rate_hz: Annotated[float, Field(ge=0.1)] | None = None
    scale: Annotated[float, Field(ge=1e-12, le=1e6)] = 1.0
    device: str = Field("vest", pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")
    origin: Origin = "measured"
    axes: list[Literal["w", "x", "y", "z"]] | None = Field(None, max_length=4)
    values: list[float] | list[list[float]] | None = None
    data: bytes | None = None
    type: str = "float64"

    @model_validator(mode="after")
    def _suits_its_channel(self) -> Self:
        channel, rate_hz = self.channel, self.rate_hz
        known = [*STANDARD_CHANNELS, "audio", MIC_LEVEL]
        if channel not in known:
            raise ValueError(f"its channel must be one of {', '.join(known)}")
        if (self.values is None) == (self.data is None):
            raise ValueError("it needs values, or else data")
        if self.type not in SAMPLE_TYPES.split():
            raise ValueError(f"its type must be one of {SAMPLE_TYPES}")
        if channel == "rr" and (rate_hz or self.unit != "ms"):
            raise ValueError("beat intervals have the unit ms, and no rate_hz")
        if not (rate_hz or channel in ("rr", *DEVICE_RATES)):
            raise ValueError("it needs a rate_hz")
        least_hz, most_hz = (LOWEST_RATE_HZ if channel == "ecg" else 0.1), _FASTEST_HZ
        if channel == "audio":
            least_hz, most_hz = _AUDIO_HZ
        if rate_hz and not least_hz <= rate_hz <= most_hz:
            raise ValueError(f"its rate_hz must be from {least_hz} to {most_hz}")
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        usual = AXES.get(self.channel, "")
        return tuple(usual if self.axes is None or not usual else self.axes)

    def samples(self) -> np.ndarray:
        width = len(self.columns)
        shape = f"rows of {width} numbers" if width else "single numbers"
        try:
            if self.data is None:
                samples = np.array(self.values, np.float64)
            else:
                samples = np.frombuffer(self.data, np.dtype(self.type).newbyteorder("<"))
                samples = samples.reshape(-1, width) if width else samples
        except ValueError as error:
            raise RefusedError(f"The samples of {self.channel} must be {shape}.") from error
        if not len(samples) or samples.shape[1:] != (width,) * bool(width):
            raise RefusedError(f"The samples of {self.channel} must be {shape}, one or more.")
        if not (np.abs(samples, dtype=np.float64) < 1e12).all():
            raise RefusedError(f"A sample of {self.channel} is too large, or is not a number.")
        return samples


class SamplesBody(_Strict):
    blocks: list[Block] = Field(min_length=1, max_length=MOST_BLOCKS)


class PacketsBody(_Strict):
    """A Bluetooth sensor's notifications as they came, each with the time that it did."""

    driver: str = Field(max_length=40)
    connection: int = Field(0, ge=0, le=2**53)
    packets: list[tuple[Time, Annotated[bytes, Field(max_length=512)]]] = Field(
        min_length=1, max_length=MOST_BLOCKS
    )


class RatingBody(_Strict):
    stress: float = Field(ge=0, le=100, strict=True)
    time_s: Time | None = None


Kind = Literal["samples", "packets", "voice", "rating"]


def parsed[Body: BaseModel](kind: type[Body], body: bytes) -> Body:
    try:
        return kind.model_validate_json(body)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(str(part) for part in first["loc"] if "[" not in str(part))[:80]
        said = first["msg"].removeprefix("Value error, ")
        raise RefusedError(f"The body cannot be read ({place or 'as a whole'}: {said}).") from error
