"""`plugin check`: a feature put through the contract on the demo corpus."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from stancekit import runtime
from stancekit.contract.task import Prediction, Task
from stancekit.corpus.demo import demo
from stancekit.errors import PluginError
from stancekit.protocol.engine import Question, make_tasks
from stancekit.registry.find import from_file
from stancekit.scores.metrics import score
from stancekit.store.codec import digest
from stancekit.workflows.run import plan_cells
from stancekit.workflows.settings import CorpusLike, PathLike, Settings, open_corpus, resolve, running, select_features

_SEED = 7


@dataclass(frozen=True)
class Checked:
    """A feature that passed, with its figures on the corpus of the check."""

    name: str
    coverage: float
    macro_f1: float


def check_plugin(feature: PathLike, corpus: CorpusLike = None, **options: Unpack[Settings]) -> Checked:
    """Check a feature, by name or file. Raises `PluginError`, which names the hook and the mend.

    It checks declarations, shapes, finite values, coverage, that a seed repeats, and that no test label matters.
    """
    name = str(feature)
    if name.endswith(".py"):
        name, options["plugin"] = from_file(Path(name)).name, [name]
    settings = resolve({"shots": 40, "source_posts": 100} | dict(options) | {"features": name, "seeds": _SEED})
    with running(settings), runtime.using(cache=False):
        data = demo(authors=80) if corpus is None else open_corpus(corpus, settings)
        plugin = select_features(data, settings).features[0]
        pool, cells = plan_cells(data, settings)
        questions = [Question(cell.train, cell.test, cell.destination, _SEED) for cell in cells[:2]]
        tasks = make_tasks(plugin, data, pool, questions)

        def fault(hook: str, problem: str) -> PluginError:
            return PluginError(f"The feature {name!r} fails the check in {hook}: {problem}")

        def repeated(hook: str, call: Callable[[], Any]) -> Any:
            result = call()
            with plugin.blamed(hook):
                same = digest(result) == digest(call())
            if not same:
                mend = "It gets no seed, so move what is random to embed, and give a query an ORDER BY."
                if hook != "build":
                    mend = "Take the parameter seed, and draw from np.random.default_rng(seed)."
                raise fault(hook, f"two runs with the same seed gave different results. {mend}")
            return result

        built = repeated("build", lambda: plugin.build(data))
        vectors = repeated("embed", lambda: plugin.embed(built, "", tasks[0].posts, _SEED))

        def predict(asked: list[Task]) -> list[Prediction]:
            return plugin.predict(built, "", vectors, asked, _SEED, settings["head"])

        first = repeated("predict", lambda: predict(tasks))[0]
        if not first.covered.any():
            keyed = vectors is not None and (vectors.locate(tasks[0].posts) < 0).all()
            hook = "predict" if not keyed else "embed" if plugin.implements("embed") else "build"
            raise fault(hook, "it covers no post. Key vectors and nodes by the ids in posts['user'], and set covered.")
        # A task's test labels are nowhere within a feature's reach but in the training rows of other tasks.
        truth = pool.labels[questions[0].query]
        answers = [
            replace(tasks[0], train_rows=tasks[0].query_rows, labels=y)
            for y in (truth, (truth + 1) % len(pool.classes))
        ]
        told, misled = (predict([other, tasks[0]])[1] for other in answers)
        if not np.array_equal(told.probabilities, misled.probabilities):
            raise fault(
                "predict",
                "one task's answer depends on another's labels, which may be its test labels. Train afresh for "
                "each task, on task.train alone.",
            )
    return Checked(
        name, float(first.covered.mean()), score(truth, first.probabilities.argmax(1), pool.classes)["macro_f1"]
    )
