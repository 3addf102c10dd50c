"""The link's process. It listens for as long as its settings say so and a recorder is there."""

import asyncio
import logging
import sys
import time
from pathlib import Path

from aiohttp import web
from aiohttp.http import HttpProcessingError

from study.error_log import log_unexpected_errors
from study.errors import StresslabError
from study.folder import Study
from workflows.field.link.certificates import server_context
from workflows.field.link.server import LinkServer
from workflows.field.link.settings import LinkSettings, read_link_settings
from workflows.field.team import take_role

_LOOK_EVERY_S = 0.5
_ALONE_S = 10.0


async def _serve(study: Study, settings: LinkSettings) -> None:
    server = LinkServer(study, settings.on_for)
    server.follow_the_team()
    # No log is kept, since the page's address holds a token.
    runner = web.AppRunner(server.app, access_log=None, auto_decompress=False, shutdown_timeout=1)
    await runner.setup()
    context = server_context(*settings.key_pair())
    await web.SockSite(runner, settings.listen(), ssl_context=context).start()
    lock, needed_at = take_role(study, "link", wait_s=2), time.monotonic()
    while lock and read_link_settings(study) == settings:
        await asyncio.sleep(_LOOK_EVERY_S)
        server.follow_the_team()
        if server.has_a_recorder():
            needed_at = time.monotonic()
        elif time.monotonic() - needed_at > _ALONE_S:
            break
    await runner.cleanup()


if __name__ == "__main__":
    log_unexpected_errors()
    # What is not even HTTP is refused without a traceback.
    logging.getLogger("aiohttp.server").addFilter(
        lambda record: not isinstance(record.exc_info and record.exc_info[1], HttpProcessingError)
    )
    opened = Study(Path(sys.argv[1]))
    try:
        if (chosen := read_link_settings(opened)).on_for:
            asyncio.run(_serve(opened, chosen))
    except StresslabError:
        sys.exit(1)  # the watch then finds out why, and says so
