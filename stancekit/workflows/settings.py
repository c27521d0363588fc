"""Options, from keywords, a TOML file and a preset, in that order of precedence."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict, cast

import msgspec
from msgspec import Meta

from stancekit import runtime
from stancekit.corpus.corpus import Corpus
from stancekit.corpus.demo import demo
from stancekit.corpus.labels import with_labels
from stancekit.corpus.load import read_corpus
from stancekit.corpus.names import Reading
from stancekit.errors import StancekitError, unknown
from stancekit.heads import HEADS
from stancekit.progress import log
from stancekit.registry.selection import Selection, select

PathLike = str | os.PathLike[str]
CorpusLike = Corpus | PathLike | Sequence[PathLike] | None
_Natural = Annotated[int, Meta(ge=0)]


class Settings(TypedDict, total=False):
    """The options that the commands share, under their names on the command line.

    A list may be given as one item, or as on the command line: `shots="100,200"`.
    """

    features: Annotated[list[str], Meta(min_length=1)]
    pair: list[str]
    shots: Annotated[list[_Natural], Meta(min_length=1)] | None
    source_posts: _Natural
    seeds: Annotated[list[Annotated[int, Meta(ge=0, lt=2**32)]], Meta(min_length=1)]
    split: Literal["author", "post"]
    classes: list[str] | None
    head: str
    vote: Literal["majority", "soft", "stack"]
    text_feature: str
    set: dict[str, Any]
    preset: str | None
    config: str | None
    plugin: list[str]
    labels: list[str]
    column: dict[str, str]
    label: dict[str, str]
    dates: Literal["day-first", "month-first"] | None
    jobs: Annotated[int, Meta(ge=1)] | None
    device: str | None
    scheduler: str | None


DEFAULTS: Settings = {
    "features": ["auto"],
    "pair": [],
    "shots": None,
    "source_posts": 1000,
    "seeds": [24, 524, 1024, 1524, 2024],
    "split": "author",
    "classes": None,
    "head": "coupled",
    "vote": "majority",
    "text_feature": "roberta",
    "set": {},
    "preset": None,
    "config": None,
    "plugin": [],
    "labels": [],
    "column": {},
    "label": {},
    "dates": None,
    "jobs": None,
    "device": None,
    "scheduler": None,
}
PRESETS: dict[str, Settings] = {
    "paper": {
        "features": ["text", "ct-tn", "ego", "signed-ego", "ego-inner", "ego-outer"],
        "split": "post",
        "classes": ["favor", "against"],
        "head": "mlp",
        "vote": "majority",
        "text_feature": "roberta-finetune",
    }
}
_COMMA_LISTS, _LISTS, _MAPS = (
    ("features", "shots", "seeds", "classes"),
    ("pair", "plugin", "labels"),
    ("set", "column", "label"),
)


def resolve(given: Mapping[str, Any]) -> Settings:
    """Every option's value. An option given as None is not given."""
    layers = [_normalised(given)]
    if config := layers[0].get("config"):
        layers.insert(0, _read_config(Path(str(config))))
    if preset := next((layer["preset"] for layer in reversed(layers) if "preset" in layer), None):
        if str(preset) not in PRESETS:
            raise unknown("preset", str(preset), PRESETS)
        layers.insert(0, dict(PRESETS[str(preset)]))
    merged: dict[str, Any] = dict(DEFAULTS)
    plugins: list[str] = next((layer["plugin"] for layer in reversed(layers) if "plugin" in layer), [])
    merged["features"] = [*(Path(file).stem for file in plugins), *merged["features"]]
    for layer in layers:
        merged |= {key: merged[key] | value if key in _MAPS else value for key, value in layer.items()}
    try:
        settings = cast(Settings, msgspec.convert(merged, Settings, strict=False))
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        key = place.rstrip("`").partition("[")[0]
        raise StancekitError(
            f"Bad value {merged.get(key)!r} for --{key.replace('_', '-')}: {problem}. See --help."
        ) from error
    if settings["head"] not in HEADS:
        raise unknown("head", settings["head"], HEADS)
    settings["seeds"] = list(dict.fromkeys(settings["seeds"]))
    return settings


def _read_config(path: Path) -> dict[str, Any]:
    try:
        layer = _normalised(tomllib.loads(path.read_text("utf-8-sig")))
    except (OSError, ValueError, RecursionError) as error:
        raise StancekitError(f"Could not read the configuration {path}: {error}") from error
    for key in layer.keys() & {"plugin", "labels"}:
        layer[key] = [str(path.parent / file) for file in layer[key]]
    return layer


def _normalised(given: Mapping[str, Any]) -> dict[str, Any]:
    layer = {}
    for spelling, value in given.items():
        key = spelling.replace("-", "_")
        if key not in DEFAULTS:
            raise unknown("option", spelling, DEFAULTS)
        if value is None:
            continue
        if key in _MAPS:
            value = as_pairs(key, value)
        elif key in _COMMA_LISTS:
            value = [part.strip() for item in as_list(value) for part in str(item).split(",") if part.strip()]
        elif key in _LISTS:
            value = [
                ":".join(map(str, item)) if isinstance(item, tuple | list) else str(item) for item in as_list(value)
            ]
        layer[key] = os.fspath(value) if isinstance(value, os.PathLike) else value
    return layer


def as_list(value: Any) -> list[Any]:
    return list(value) if hasattr(value, "__iter__") and not isinstance(value, str) else [value]


def as_pairs(key: str, value: Any) -> dict[str, Any]:
    """A flat dict from `KEY=VALUE` strings, or from a dict that may nest as TOML's dotted keys do."""
    if isinstance(value, Mapping):
        nested = {
            f"{a}.{b}": leaf for a, inner in value.items() if isinstance(inner, Mapping) for b, leaf in inner.items()
        }
        return {str(a): leaf for a, leaf in value.items() if not isinstance(leaf, Mapping)} | nested
    parts = [str(item).partition("=") for item in as_list(value)]
    for name, mark, _ in parts:
        if not mark:
            raise StancekitError(f"--{key} takes NAME=VALUE, and got {name!r}.")
    return {name.strip(): text.strip() for name, _, text in parts}


def select_features(corpus: Corpus, settings: Settings) -> Selection:
    return select(
        corpus, settings["features"], settings["vote"], settings["text_feature"], settings["set"], settings["plugin"]
    )


def running(settings: Settings) -> AbstractContextManager[None]:
    return runtime.using(jobs=settings["jobs"], device=settings["device"], scheduler=settings["scheduler"])


def open_corpus(corpus: CorpusLike, settings: Settings) -> Corpus:
    """A corpus from its paths, with any --labels joined; with none, the demo."""
    reading, sheets = (
        Reading(settings["column"], settings["label"], settings["dates"]),
        [*map(Path, settings["labels"])],
    )
    if corpus is None:
        log.info("No corpus was named, so this uses the synthetic demo.")
        corpus = demo()
    elif hasattr(corpus, "columns"):
        corpus = read_corpus([], {"posts": corpus}, reading, sheets)
    elif not isinstance(corpus, Corpus):
        corpus = read_corpus(as_list(corpus), {}, reading, sheets)
    return with_labels(corpus, sheets, reading) if sheets else corpus
