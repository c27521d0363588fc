"""What `--features` asks for: the features to run, and the rows that vote on them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from stancekit.corpus.corpus import Corpus
from stancekit.errors import StancekitError
from stancekit.progress import log
from stancekit.registry.feature import Feature
from stancekit.registry.find import Catalogue

AUTO = ("contacts", "target-contacts", "propagation", "author-text", "ngrams", "nli")
_NEEDS = {
    "contacts": "replies, mentions, retweets, quotes or plain contacts",
    "interactions": "a table of interactions",
}


@dataclass(frozen=True)
class Group:
    """A row of results that is the vote of some features."""

    members: tuple[str, ...]
    vote: str


def parse_groups(
    terms: Iterable[str], vote: str, aliases: Mapping[str, Sequence[str]]
) -> tuple[list[str], dict[str, Group]]:
    """The features that some terms name, and their voting rows. An alias, such as `text`, stands for features."""
    aliases = {**aliases, "ct-tn": (*aliases["text"], "likes", "followers", "friends")}
    groups: dict[str, tuple[str, ...]] = {}
    for term in terms:
        names = [name.strip() for name in term.split("+")]
        groups["+".join(names)] = tuple(dict.fromkeys(m for name in names for m in aliases.get(name, [name])))
    features = list(dict.fromkeys(name for members in groups.values() for name in members))
    if len(set(groups.values())) > 1:
        groups["vote"] = tuple(features)
    voting = {name: members for name, members in groups.items() if len(members) > 1 or name == "auto"}
    return features, {name: Group(members, "stack" if name == "auto" else vote) for name, members in voting.items()}


@dataclass(frozen=True)
class Selection:
    features: list[Feature]
    groups: dict[str, Group]

    @property
    def stacks(self) -> bool:
        return any(group.vote == "stack" for group in self.groups.values())


def select(
    corpus: Corpus, terms: Sequence[str], vote: str, text: str, settings: Mapping[str, Any], plugins: Sequence[str]
) -> Selection:
    """Import the features that the terms name, and check that the corpus can feed them all."""
    catalogue = Catalogue(plugins)
    options: dict[str, dict[str, Any]] = {}
    for key, value in settings.items():
        name, dot, option = key.partition(".")
        if not dot:
            raise StancekitError(f"--set takes FEATURE.OPTION=VALUE, as in ego.min_frequency=2, and got {key!r}.")
        options.setdefault(catalogue.find(text if name == "text" else name).name, {})[option.replace("-", "_")] = value

    @cache
    def feature(name: str) -> Feature:
        origin = catalogue.find(name)
        return Feature(origin, options.get(origin.name))

    aliases = {"text": [text]} | {name.replace("-", "_"): [name] for name in catalogue.names}
    if any("auto" in map(str.strip, term.split("+")) for term in terms):
        aliases["auto"] = _auto([feature(name) for name in AUTO], corpus)
    names, groups = parse_groups(terms, vote, aliases)
    features = [feature(name) for name in names]
    for name in sorted(options.keys() - set(names)):
        log.warning("The options set for %s have no effect: the features that run are %s.", name, ", ".join(names))
    check_needs(features, corpus)
    return Selection(features, groups)


def _auto(candidates: Sequence[Feature], corpus: Corpus) -> list[str]:
    for feature in candidates:
        if lacks := feature.unmet(corpus):
            log.info("auto leaves out %s, which needs %s.", feature.name, " and ".join(map(describe_need, lacks)))
        else:
            log.info("auto takes %s: the corpus has %s.", feature.name, " and ".join(map(describe_need, feature.needs)))
    if not (fed := [feature.name for feature in candidates if not feature.unmet(corpus)]):
        raise StancekitError("The corpus feeds no feature. Its posts need text, or users and a table of interactions.")
    return fed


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
