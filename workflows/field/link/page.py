"""The phone's page, as one file, since no address may answer without a token."""

import hashlib
import json
from base64 import b64encode
from dataclasses import asdict
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from processing.speech import RATE_HZ
from protocol.catalogue import phone_language, shipped_texts
from protocol.run import SCALES
from study.folder import Study
from study.session.schema import Header
from workflows.field.link.bodies import MOST_BLOCKS
from workflows.field.link.unpacking import LONGEST_MESSAGE_S, phone_drivers

SOURCES = Path(__file__).parent / "phone"
# They share one scope, in this order.
_SCRIPTS = "basics shelves courier microphone voice rating bluetooth sensor main"


class Page(NamedTuple):
    html: str
    policy: str


def phone_page(study: Study, header: Header) -> Page:
    style = _source("page.css")
    script = "\n".join(['"use strict";', *(_source(f"{name}.js") for name in _SCRIPTS.split())])
    # With no <, nothing from a language file can close the element that holds it.
    setup = json.dumps(_setup(study, header), default=list).replace("<", r"\u003c")
    html = Template(_source("page.html")).substitute(style=style, script=script, setup=setup)
    policy = (
        "default-src 'none'",
        f"script-src {_hash(script)} blob:",  # an audio worklet loads only from an address
        f"style-src {_hash(style)}",
        "connect-src 'self'",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
        "frame-ancestors 'none'",
    )
    return Page(html, "; ".join(policy))


def _setup(study: Study, header: Header) -> dict[str, Any]:
    language, scale = phone_language(header.language, study.languages_folder), SCALES["stress"]
    return {
        "code": header.participant,
        "team": header.team,
        "language": language.code,
        "words": {text: language(text) for text in shipped_texts().phone},
        "scale": [language(text) for text in (scale.question, scale.low, scale.high)],
        "longestMessageS": LONGEST_MESSAGE_S,
        "messageRateHz": RATE_HZ,
        "mostPackets": MOST_BLOCKS,
        "worklet": _source("worklet.js"),
        "drivers": [
            {"name": name, "title": language(sensor.title), "recipe": asdict(sensor.recipe)}
            for name, sensor in phone_drivers().items()
            if sensor.recipe
        ],
    }


def _source(name: str) -> str:
    return (SOURCES / name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
