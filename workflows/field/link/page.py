"""The phone's page, as one file."""

from typing import NamedTuple

from study.folder import Study
from study.session.schema import Header


class Page(NamedTuple):
    html: str
    policy: str


def phone_page(study: Study, header: Header) -> Page:
    raise NotImplementedError
