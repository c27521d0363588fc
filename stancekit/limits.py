"""Limits on input, well above what real collections hold. Past them, stancekit refuses quickly and says why."""

from pathlib import Path

lazy import psutil

from stancekit.errors import StancekitError

MAX_TEXT = 1_000_000  # Characters in a post or an interaction.
MAX_LINE = 32 * 2**20  # Bytes in a line of a text file.
MAX_DOCUMENT = 512 * 2**20  # Bytes in a JSON export that is not a record per line.
MAX_WORKBOOK = 2**30  # Bytes in a workbook, once unpacked.
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def free_memory() -> int:
    free = psutil.virtual_memory().available
    if _CONTAINER_LIMIT.exists() and (limit := _CONTAINER_LIMIT.read_text().strip()).isdigit():
        free = min(free, int(limit) - psutil.Process().memory_info().rss)
    return int(free)


def require_memory(size: float, job: str, mend: str) -> None:
    """Refuse a job before it starts if it needs more bytes than are free."""
    if size > 2**26 and size > (free := free_memory()):
        raise StancekitError(
            f"{job} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. {mend}"
        )
