"""Calling the libraries that read a whole file at once."""

import logging
import logging.handlers
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from study.errors import StresslabError
from study.formats.source import damaged
from study.text import reading, refuse_past

LARGEST_WHOLE_BYTES = 2_000_000_000


@contextmanager
def read_by_library(path: Path, kind: str, logger_name: str) -> Iterator[list[logging.LogRecord]]:
    """Gives the errors that the library logs and reads past, and keeps them off the screen."""
    with reading(path):
        refuse_past(path, path.stat().st_size, LARGEST_WHOLE_BYTES)
    logger, errors = logging.getLogger(logger_name), logging.handlers.BufferingHandler(10**6)
    errors.setLevel(logging.ERROR)
    before = logger.handlers, logger.propagate
    logger.handlers, logger.propagate = [errors], False
    try:
        with warnings.catch_warnings(action="ignore"):
            yield errors.buffer
    except StresslabError:
        raise
    except Exception as error:  # on damaged bytes, they fail in every way that there is
        raise damaged(path, kind, error) from error
    finally:
        logger.handlers, logger.propagate = before
