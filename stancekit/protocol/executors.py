"""Where units of work run: on this machine's threads, or on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import asdict
from importlib import metadata
from typing import Any

import scipy.linalg  # noqa: F401  Loaded here so that its BLAS is among those held to one thread.
from threadpoolctl import threadpool_limits

from stancekit import runtime
from stancekit.errors import StancekitError
from stancekit.progress import log

Submit = Callable[[Callable[[], Any]], Future[Any]]


@contextmanager
def executor() -> Iterator[Submit]:
    """Gives the function that starts a piece of work. Each gets one BLAS thread, so rounding never depends on where."""
    address = runtime.current().scheduler
    with threadpool_limits(1, "blas"), _cluster(address) if address else _threads() as submit:
        yield submit


@contextmanager
def _threads() -> Iterator[Submit]:
    with runtime.Threads() as threads:
        yield threads.submit


@contextmanager
def _cluster(address: str) -> Iterator[Submit]:
    try:
        import distributed
    except ImportError as error:
        raise StancekitError('--scheduler needs Dask. In stancekit\'s folder, run: pip install ".[cluster]"') from error
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StancekitError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error
    settings = asdict(runtime.current()) | {"jobs": 1}
    with client:
        if not client.nthreads():
            log.warning("The scheduler at %s has no worker yet. Waiting for one.", address)
        pool = client.get_executor(pure=False)
        try:
            yield lambda work: pool.submit(_on_worker, work, settings, metadata.version("stancekit"))
        except distributed.KilledWorker as error:
            raise StancekitError(
                "A piece of work killed several workers. Give them more memory, with --memory-limit."
            ) from error
        finally:
            pool.shutdown(wait=False)


def _on_worker(work: Callable[[], Any], settings: dict[str, Any], version: str) -> Any:
    if (theirs := metadata.version("stancekit")) != version:
        raise StancekitError(f"A worker has stancekit {theirs}, and this machine {version}. Install the same on both.")
    threadpool_limits(1, "blas")
    with runtime.using(**settings):
        return work()
