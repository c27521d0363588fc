"""What `--features` asks for: the features to run, and the rows that vote on them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from stancekit.corpus.corpus import Corpus
from stancekit.errors import StancekitError
from stancekit.progress import log
from stancekit.registry.feature import Feature
from stancekit.registry.find import Catalogue

CT_TN = ("text", "likes", "followers", "friends")
_NEEDS = {
    "contacts": "replies, mentions, retweets, quotes or plain contacts",
    "interactions": "a table of interactions",
}


@dataclass(frozen=True)
class Group:
    """A row of results that is the vote of some features."""

    members: tuple[str, ...]
    vote: str


def parse_groups(terms: Iterable[str], vote: str, text: str = "roberta") -> tuple[list[str], dict[str, Group]]:
    """The features that some terms name, and their voting rows. `text` is the feature that "text" stands for."""
    groups: dict[str, tuple[str, ...]] = {}
    for term in terms:
        names = [name.strip() for name in term.split("+")]
        expanded = [member for name in names for member in (CT_TN if name == "ct-tn" else [name])]
        groups["+".join(names)] = tuple(dict.fromkeys(text if name == "text" else name for name in expanded))
    features = list(dict.fromkeys(name for members in groups.values() for name in members))
    if len(set(groups.values())) > 1:
        groups["vote"] = tuple(features)
    return features, {name: Group(members, vote) for name, members in groups.items() if len(members) > 1}


def load_features(names: Iterable[str], catalogue: Catalogue, settings: Mapping[str, Any], text: str) -> list[Feature]:
    """Import the named features, each with its share of settings such as `{"ego.p": 0.5}`."""
    options: dict[str, dict[str, Any]] = {}
    for key, value in settings.items():
        name, dot, option = key.partition(".")
        if not dot:
            raise StancekitError(f"--set takes FEATURE.OPTION=VALUE, as in ego.min_frequency=2, and got {key!r}.")
        options.setdefault(catalogue.find(text if name == "text" else name).name, {})[option.replace("-", "_")] = value
    origins = [catalogue.find(name) for name in names]
    for name in options.keys() - {origin.name for origin in origins}:
        running = ", ".join(origin.name for origin in origins)
        log.warning("The options set for %s have no effect: the features that run are %s.", name, running)
    return [Feature(origin, options.get(origin.name)) for origin in origins]


def describe_need(need: str) -> str:
    table, _, name = need.partition(".")
    return _NEEDS.get(need) or (f"interactions of the kind {name!r}" if table == "kind" else f"{table} with {name!r}")


def check_needs(features: Iterable[Feature], corpus: Corpus) -> None:
    lacks = [f"{f.name} needs {describe_need(need)}" for f in features for need in f.unmet(corpus)]
    if lacks:
        raise StancekitError(
            f"The corpus cannot feed every feature: {'; '.join(lacks)}. Add that to the corpus, or choose among "
            "those that `stancekit features CORPUS` marks as fed."
        )
