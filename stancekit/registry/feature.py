"""One feature, ready to be called: its hooks, the defaults for those it lacks, and their caching."""

import inspect
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

import pluggy
import pyarrow as pa

from stancekit import runtime
from stancekit.contract import hooks
from stancekit.contract.options import GraphOptions, Options
from stancekit.contract.task import Prediction, Task
from stancekit.contract.vectors import Vectors
from stancekit.corpus.corpus import Corpus
from stancekit.errors import PluginError, StancekitError
from stancekit.graph.graph import Graph
from stancekit.graph.node2vec import check_node2vec_memory, node_vectors
from stancekit.heads import fit_head
from stancekit.registry import results
from stancekit.registry.find import Origin
from stancekit.registry.lint import faults
from stancekit.store.cache import remember
from stancekit.store.code import code_stamp
from stancekit.store.codec import UnstorableError, digest
from stancekit.timing import stage

# A plugin may seed a global generator, as np.random.seed does, so seeded hooks take turns.
_global_generators = threading.Lock()


def _graph_options(options: Options | None) -> GraphOptions:
    return options if isinstance(options, GraphOptions) else GraphOptions()


def node2vec(graph: Any, seed: int = 0, options: Options | None = None) -> Vectors:
    """node2vec vectors for the users of a graph, in any form that `build` may give."""
    graph = results.as_graph(graph)
    chosen = _graph_options(options)
    settings = {name: getattr(chosen, name) for name in GraphOptions.__struct_fields__}
    return Vectors.of_users(graph.users, node_vectors(graph, seed, **settings))


class Feature:
    """A plugin with its options. It has a plugin manager to itself, so no call reaches another feature."""

    def __init__(self, origin: Origin, settings: dict[str, Any] | None = None) -> None:
        self.origin, self.name, self._settings = origin, origin.name, settings or {}
        self._plugin = plugin = origin.load()
        self._manager = pluggy.PluginManager("stancekit")
        self._manager.add_hookspecs(hooks)
        if problem := next(faults(plugin, self._manager), None):
            raise PluginError(f"The feature {self.name!r} is faulty: {problem}")
        self._manager.register(plugin)
        self._manager.check_pending()
        self._takes = {
            hook: {name for each in found for name in each.argnames}
            for hook in hooks.HOOKS
            if (found := getattr(self._manager.hook, hook).get_hookimpls())
        }
        self.summary = (inspect.getdoc(plugin) or "").partition("\n")[0]
        self.needs: tuple[str, ...] = tuple(getattr(plugin, "needs", ()))
        self.embeds = "predict" not in self._takes or "vectors" in self._takes["predict"]
        self._uses_node2vec = self.embeds and "embed" not in self._takes
        for hook, argument in (("embed", "built"), ("predict", "built"), ("predict", "vectors")):
            lacks = "build" not in self._takes and (argument == "built" or self._uses_node2vec)
            if lacks and argument in self._takes.get(hook, ()):
                raise PluginError(
                    f"The feature {self.name!r} is faulty: {hook} takes {argument}, which nothing makes. "
                    "Add a build hook, or drop that parameter."
                )
        kind = getattr(plugin, "Options", GraphOptions if self._uses_node2vec else Options)
        self.options: Options = kind.parse(self.name, self._settings)

    def __reduce__(self) -> tuple[Any, ...]:
        return Feature, (self.origin, self._settings)

    def implements(self, hook: str) -> bool:
        return hook in self._takes

    def takes(self, hook: str, argument: str) -> bool:
        """Whether a stage, the plugin's own or the default, depends on an argument."""
        defaults = {
            "embed": ("built", "options", "seed") if self.embeds else (),
            "predict": ("vectors", "tasks", "seed"),
        }
        return argument in self._takes.get(hook, defaults.get(hook, ()))

    @property
    def post_columns(self) -> list[str]:
        return [need.removeprefix("posts.") for need in self.needs if need.startswith("posts.")]

    def unmet(self, corpus: Corpus) -> list[str]:
        return [need for need in self.needs if need not in corpus.offers]

    def build(self, corpus: Corpus) -> Any:
        if "build" not in self._takes:
            return None
        visible = corpus.unlabelled(self.post_columns)

        def compute() -> Any:
            built = self._call("build", corpus=visible)
            if self._uses_node2vec and not isinstance(built, Vectors):
                return results.as_graph(built, visible)
            return results.as_plain(built)

        return self._step("build", compute, (sum(corpus.kinds.values()) + len(corpus.posts), "rows"), corpus=visible)

    def check_memory(self, built: Any, at_once: int) -> None:
        if self._uses_node2vec and isinstance(built, Graph) and not runtime.current().scheduler:
            options = _graph_options(self.options)
            check_node2vec_memory(built, options.dimensions, options.length, at_once)

    def embed(self, built: Any, built_key: str, posts: pa.Table, seed: int) -> Vectors | None:
        if not self.embeds or (self._uses_node2vec and not isinstance(built, Graph)):
            return built if self.embeds else None

        def compute() -> Vectors:
            if self._uses_node2vec:
                return node2vec(built, seed, self.options)
            return results.as_vectors(self._call("embed", built=built, posts=posts, seed=seed), posts)

        return self._step(
            "embed",
            compute,
            (len(built), "nodes") if self._uses_node2vec else (len(posts), "posts"),
            built=built_key,
            posts=posts,
            seed=seed,
        )

    def predict(
        self, built: Any, built_key: str, vectors: Vectors | None, tasks: list[Task], seed: int, head: str
    ) -> list[Prediction]:
        own = "predict" in self._takes

        def compute() -> list[Prediction]:
            if own:
                posed = [task for task in tasks if len(task.query_rows)]  # A fold of few authors may be empty.
                given = self._call("predict", built=built, vectors=vectors, tasks=posed, seed=seed)
                answers = results.as_predictions(given, posed)
                nothing, remaining = answers[0][:0], iter(answers)
                return [next(remaining) if len(task.query_rows) else nothing for task in tasks]
            assert vectors is not None
            return fit_head(head, vectors, tasks, seed)

        asked = [(task.train_rows, task.labels, task.query_rows, task.destination, task.classes) for task in tasks]
        inputs = {"built": built_key, "vectors": vectors, "seed": seed}
        return self._step(
            "predict", compute, (len(tasks), "tasks"), [tasks[0].posts, asked, None if own else head], **inputs
        )

    @property
    def code_version(self) -> str:
        """A hash of the plugin's own module."""
        return digest((self.origin.source or self._file.read_bytes()).hex())

    @property
    def _file(self) -> Path:
        module = inspect.getmodule(self._plugin) or inspect.getmodule(type(self._plugin))
        return Path(getattr(module, "__file__", None) or __file__)

    @cached_property
    def _identity(self) -> list[Any] | None:
        """The code and options behind every result. The core's own code is part of it."""
        stamps = [code_stamp(Path(__file__)), code_stamp(self._file, self.origin.source)]
        return None if None in stamps else [self.origin.target, stamps, self.options.fingerprint]

    def _step(
        self, hook: str, compute: Callable[[], Any], size: tuple[int, str], also: Any = None, **inputs: Any
    ) -> Any:
        """A stage's result, cached on the inputs that the stage takes."""
        with stage(self.name, hook, items=size[0], unit=size[1]), self.blamed(hook):
            if not runtime.current().cache or self._identity is None:
                return compute()
            used = {name: value for name, value in inputs.items() if self.takes(hook, name)}
            return remember(digest(self._identity, hook, used, also, runtime.current().device), compute)

    def _call(self, hook: str, **arguments: Any) -> Any:
        with _global_generators if "seed" in self._takes[hook] else nullcontext():
            result = getattr(self._manager.hook, hook)(options=self.options, **arguments)
            result = list(result) if inspect.isgenerator(result) else result
        if result is None:
            raise PluginError("it returned nothing. End it with a return statement.")
        return result

    @contextmanager
    def blamed(self, hook: str) -> Iterator[None]:
        """Name the feature, the hook and the line when a plugin fails."""
        culprit = f"The feature {self.name!r} failed in {hook}"
        try:
            yield
        except PluginError as error:
            raise PluginError(f"{culprit}: {error}") from error
        except UnstorableError as error:
            raise PluginError(
                f"{culprit}: a {error} cannot be cached or sent to a worker. Use a graph, an Arrow table, an "
                "array, a sparse matrix, or a dict of these."
            ) from error
        except (StancekitError, MemoryError):
            raise
        except Exception as error:
            lines = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(self._file)]
            place = f" ({Path(lines[-1].filename).name}, line {lines[-1].lineno})" if lines else ""
            raise PluginError(f"{culprit}{place}: {type(error).__name__}: {error}") from error
