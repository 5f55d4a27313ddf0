"""The log: a few small files in the user's folder, of which the oldest gives way."""

import logging
import platform
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from bdx_desktop import __version__
from bdx_desktop.locations import user_dir

LOG = logging.getLogger("bdx_desktop")
MAX_LOG_BYTES = 1_000_000
OLDER_LOGS = 3


class _SharedFile(RotatingFileHandler):
    """Closed between records: Windows cannot rotate a file that a second BDX holds open."""

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        stream, self.stream = self.stream, None
        if stream:
            with suppress(OSError):
                stream.close()


def log_file() -> Path:
    return user_dir() / "logs" / "bdx.log"


def installation() -> str:
    return f"BDX {__version__}, Python {platform.python_version()}, {platform.platform()}"


def start_logging() -> None:
    """BDX still works where the log cannot be written."""
    with suppress(OSError):
        log_file().parent.mkdir(parents=True, exist_ok=True)
    handler = _SharedFile(log_file(), "a", MAX_LOG_BYTES, OLDER_LOGS, "utf-8", True, "backslashreplace")
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.raiseExceptions = False
    logging.captureWarnings(True)
    LOG.setLevel(logging.INFO)
    LOG.info("Started BDX %s", __version__)


def log_unexpected(error: BaseException) -> None:
    LOG.error("Unexpected failure in %s", installation(), exc_info=error)
