"""`bench`: the time and memory of each stage of some features, with the cache off."""

import json
import platform
import statistics
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, Unpack

from stancekit import runtime
from stancekit.corpus.demo import scaled_demo
from stancekit.errors import StancekitError
from stancekit.progress import log
from stancekit.protocol.engine import Question, answer
from stancekit.report.pages import bench_page
from stancekit.store.atomic import write_text
from stancekit.workflows.meter import Measure, metered
from stancekit.workflows.outputs import refuse_foreign
from stancekit.workflows.run import plan_cells
from stancekit.workflows.settings import (
    CorpusLike,
    PathLike,
    Settings,
    as_list,
    open_corpus,
    resolve,
    running,
    select_features,
)

_FORMAT = "stancekit bench"


def bench(
    corpus: CorpusLike = None,
    *,
    out: PathLike | None = None,
    repeats: int = 3,
    compare: PathLike | None = None,
    scale: str | Sequence[int] | None = None,
    plot: PathLike | None = None,
    **options: Unpack[Settings],
) -> dict[str, Any]:
    """Measure each stage of each feature on the first seed's cells. Gives what the JSON file `out` holds.

    `compare` is an earlier such file. `scale` lists sizes, in interactions, of synthetic corpora to use in place of
    `corpus`, and `plot` is a page to draw their costs on.
    """
    settings, earlier = resolve(options), _read_earlier(Path(compare)) if compare else {}
    settings["seeds"] = settings["seeds"][:1]
    if repeats < 1 or (scale and corpus is not None):
        raise StancekitError("--repeats must be 1 or more, and --scale makes its own corpora, so name none with it.")
    for path in filter(None, (out, plot if scale else None)):
        refuse_foreign(Path(path), _FORMAT)
    stages: list[dict[str, Any]] = []
    with running(settings), runtime.using(cache=False):
        for size in _sizes(scale):
            log.info("Measuring a synthetic corpus of %s interactions.", f"{size:,}")
            with scaled_demo(size) as folder:
                stages += [row | {"size": size} for row in _measure(folder, settings, repeats)]
        stages = stages or list(_measure(corpus, settings, repeats))
        machine = {"processor": platform.machine(), "jobs": runtime.current().jobs, "python": platform.python_version()}
    for row in stages:
        row["earlier_seconds"] = earlier.get((row["stage"], row.get("size")))
    result = {"format": _FORMAT, "stancekit": metadata.version("stancekit"), "machine": machine, "repeats": repeats}
    result |= {"synthetic": corpus is None, "stages": stages}
    if out:
        write_text(Path(out), json.dumps(result, indent=2) + "\n")
    if scale and plot:
        write_text(Path(plot), bench_page(result))
    return result


def _sizes(scale: str | Sequence[int] | None) -> list[int]:
    try:
        sizes = sorted({int(float(part)) for item in as_list(scale or ()) for part in str(item).split(",")})
    except (ValueError, OverflowError):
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


def _measure(corpus: CorpusLike, settings: Settings, repeats: int) -> Iterator[dict[str, Any]]:
    runs: dict[tuple[str, ...], list[Measure]] = {}
    for _ in range(repeats):
        with metered() as measures:
            data = open_corpus(corpus, settings)
            pool, cells = plan_cells(data, settings)
            questions = [Question(cell.train, cell.test, cell.destination, cell.seed) for cell in cells]
            for feature in select_features(data, settings).features:
                answer([feature], data, pool, questions, settings["head"])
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
            "peak_bytes": max(measure.peak_bytes for measure in measured),
        }
