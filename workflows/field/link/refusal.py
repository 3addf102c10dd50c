"""Saying no to a request."""

from http import HTTPStatus

from study.errors import StresslabError


class RefusedError(StresslabError):
    def __init__(self, message: str, status: int = HTTPStatus.UNPROCESSABLE_ENTITY) -> None:
        super().__init__(message)
        self.status = status

    @property
    def may_pass_later(self) -> bool:
        return self.status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS) or (
            self.status >= HTTPStatus.INTERNAL_SERVER_ERROR
        )
