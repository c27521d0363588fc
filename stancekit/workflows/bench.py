"""`bench`: the time and memory of each stage of some features, with the cache off."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, Unpack

from stancekit import runtime
from stancekit.protocol.engine import Question, answer
from stancekit.store.atomic import write_text
from stancekit.workflows.meter import metered
from stancekit.workflows.run import plan_cells
from stancekit.workflows.settings import CorpusLike, PathLike, Settings, open_corpus, resolve, select_features


def bench(corpus: CorpusLike = None, *, out: PathLike | None = None, **options: Unpack[Settings]) -> dict[str, Any]:
    """Measure each stage of each feature on the first seed's cells. `out` is a JSON file to write."""
    settings = resolve(options)
    settings["seeds"] = settings["seeds"][:1]
    with runtime.using(jobs=settings["jobs"], device=settings["device"], cache=False), metered() as measures:
        data = open_corpus(corpus, settings)
        features = select_features(data, settings).features
        pool, cells = plan_cells(data, settings)
        questions = [Question(cell.train, cell.test, cell.destination, cell.seed) for cell in cells]
        for feature in features:
            answer([feature], data, pool, questions, settings["head"])
    result = {"stages": [{"stage": " / ".join(path), **asdict(measure)} for path, measure in measures.items()]}
    if out:
        write_text(Path(out), json.dumps(result, indent=2))
    return result
