"""What a participant has agreed to."""

from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from study.clock import wall_time
from study.errors import StresslabError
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


def new_consent(form: str, permissions: Collection[Permission]) -> Consent:
    if not 0 < len(form := " ".join(form.split())) <= 60:
        raise StresslabError("Enter the consent form’s version, in up to 60 letters.")
    return Consent(form=form, permissions=[p for p in PERMISSIONS if p in permissions])


def permission_for(stream_name: str) -> Permission:
    return "voice" if stream_name.partition("@")[0] in ("audio", MIC_LEVEL) else "physiology"
