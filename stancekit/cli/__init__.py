"""The command line. It parses and prints; the Python API does the work."""

import io
import logging
import os
import sys

from stancekit.cli.commands import app
from stancekit.errors import StancekitError


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)  # Looked up now, since a progress bar redirects it.


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log = logging.getLogger("stancekit")
    log.handlers, log.propagate = [_Notes()], False
    log.setLevel(logging.INFO)
    try:
        app(prog_name="stancekit")
    except StancekitError as error:
        if os.environ.get("STANCEKIT_TRACEBACK"):
            raise
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
