"""The command line. It parses and prints; the Python API does the work."""

import atexit
import gc
import io
import logging
import os
import sys

from stancekit.cli.commands import app
from stancekit.errors import StancekitError
from stancekit.progress import printable


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)  # Looked up now, since a progress bar redirects it.


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # It would print a list of all that was not collected.
        gc.freeze()


def main() -> None:
    # torch and transformers make a million lasting objects. Searching them for garbage would add seconds to a command.
    gc.set_threshold(100_000)
    atexit.register(_skip_last_collection)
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
        print(printable(f"Error: {error}"), file=sys.stderr)
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == 130:  # Ctrl-C. Every write is atomic, so there is no need to wait for running kernels.
            print("Stopped. The same command goes on from the last finished piece.", file=sys.stderr, flush=True)
            os._exit(130)
        raise
