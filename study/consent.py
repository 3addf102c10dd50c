"""What a participant has agreed to."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from study.clock import wall_time
from study.signals import MIC_LEVEL

Permission = Literal["physiology", "voice", "listening", "training", "sharing"]

PERMISSIONS: dict[Permission, str] = {
    "physiology": "Record their body’s signals",
    "voice": "Record their voice",
    "listening": "Let annotators listen",
    "training": "Train models on their data",
    "sharing": "Share their data",
}


class Consent(BaseModel):
    form: Annotated[str, Field(max_length=60)]  # its version
    permissions: list[Permission]
    noted_at: datetime = Field(default_factory=wall_time)


def permission_for(channel: str) -> Permission:
    return "voice" if channel in ("audio", MIC_LEVEL) else "physiology"
