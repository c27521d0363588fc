"""`bench`: the time and memory of each stage of some features, with the cache off."""

import json
import platform
import statistics
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from stancekit import runtime
from stancekit.corpus.demo import scaled_demo
from stancekit.errors import StancekitError
from stancekit.progress import log
from stancekit.protocol.engine import answer
from stancekit.protocol.pool import Pool
from stancekit.protocol.splits import plan_cells
from stancekit.registry.selection import select
from stancekit.report.pages import bench_page
from stancekit.results.bench import BenchResult, StageCost
from stancekit.settings.declared import Settings
from stancekit.settings.resolve import PathLike, as_words, resolve
from stancekit.store.ledger import record_text, require_replaceable
from stancekit.workflows.inputs import CorpusLike, open_corpus, running
from stancekit.workflows.meter import Measure, metered

_FORMAT = "stancekit bench"


def bench(
    corpus: CorpusLike = None,
    *,
    out: PathLike | None = None,
    repeats: int = 3,
    compare: PathLike | None = None,
    scale: str | Sequence[int] | None = None,
    plot: PathLike | None = None,
    **options: Any,
) -> BenchResult:
    """Measure each stage of each feature on the first seed's cells. Gives what the JSON file `out` holds.

    `compare` is an earlier such file. `scale` lists sizes, in interactions, of synthetic corpora to use in place of
    `corpus`, and `plot` is a page to draw their costs on.
    """
    settings, earlier = resolve("bench", options), _read_earlier(Path(compare)) if compare else {}
    if repeats < 1 or (scale and corpus is not None):
        raise StancekitError("--repeats must be 1 or more, and --scale makes its own corpora, so name none with it.")
    for path in filter(None, (out, plot if scale else None)):
        require_replaceable(Path(path))
    stages: list[StageCost] = []
    with running(settings), runtime.using(cache=False):
        for size in _sizes(scale):
            log.info("Measuring a synthetic corpus of %s interactions.", f"{size:,}")
            with scaled_demo(size) as folder:
                stages += [{**row, "size": size} for row in _measure(folder, settings, repeats)]
        stages = stages or list(_measure(corpus, settings, repeats))
        machine: dict[str, str | int] = {
            "processor": platform.machine(),
            "jobs": runtime.current().jobs,
            "python": platform.python_version(),
        }
    for row in stages:
        row["earlier_seconds"] = earlier.get((row["stage"], row.get("size")))
    result: BenchResult = {
        "format": _FORMAT,
        "stancekit": metadata.version("stancekit"),
        "machine": machine,
        "repeats": repeats,
        "synthetic": corpus is None,
        "stages": stages,
    }
    if out:
        record_text(Path(out), json.dumps(result, indent=2) + "\n")
    if scale and plot:
        record_text(Path(plot), bench_page(result).html)
    return result


def _sizes(scale: str | Sequence[int] | None) -> list[int]:
    try:
        sizes = sorted({int(float(part)) for part in as_words(scale or ())})
    except ValueError, OverflowError:
        sizes = [0]
    if sizes and sizes[0] < 1000:
        raise StancekitError(
            f"--scale takes numbers of interactions from 1,000 up, as in 1e4,1e5,1e6, and got {scale!r}."
        )
    return sizes


def _read_earlier(path: Path) -> dict[tuple[str, int | None], float]:
    try:
        return {(row["stage"], row.get("size")): row["seconds"] for row in json.loads(path.read_bytes())["stages"]}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise StancekitError(f"--compare takes a file that bench --json wrote, and {path} is none.") from error


def _measure(corpus: CorpusLike, settings: Settings, repeats: int) -> Iterator[StageCost]:
    runs: dict[tuple[str, ...], list[Measure]] = {}
    for _ in range(repeats):
        with metered() as measures:
            data = open_corpus(corpus, settings)
            chosen, tasks = select(data, settings), plan_cells(Pool(data.posts, data.classes), settings)
            for feature in chosen.features:
                answer([feature], chosen.head, data, tasks)
        for path, measure in measures.items():
            runs.setdefault(path, []).append(measure)
    for path, measured in runs.items():
        times, first = [measure.seconds for measure in measured], measured[0]
        yield {
            "stage": " / ".join(path),
            "seconds": statistics.median(times),
            "fastest": min(times),
            "slowest": max(times),
            "compile_seconds": sum(measure.compile_seconds for measure in measured),
            "per_second": first.items / statistics.median(times) if first.items else None,
            "unit": first.unit,
            "earlier_seconds": None,
            "peak_bytes": max(measure.peak_bytes for measure in measured),
        }
