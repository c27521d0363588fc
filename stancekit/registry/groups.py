"""The terms of `--features`, such as `ego,likes+friends`: which features run, and which vote together."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from stancekit.registry.vote import Vote

AUTO = ("contacts", "target-contacts", "propagation", "camps", "author-text", "conversation", "ngrams", "nli")
AUTO_VOTE = "stack"
ZERO_SHOT = "zero-shot"  # The answer without labels, which joins a vote that learns.
CT_TN = ("likes", "followers", "friends")  # With the text feature.


@dataclass(frozen=True)
class Group:
    """A row of results that is the vote of some features."""

    members: tuple[str, ...]
    vote: Vote
    guesses: bool = False  # Whether a member needs no labels, and the vote learns: then ZERO_SHOT may join.

    @classmethod
    def of(cls, members: tuple[str, ...], vote: Vote, zero_shot: Collection[str]) -> Group:
        return cls(members, vote, vote.learns and any(name in zero_shot for name in members))


def names_in(term: str) -> list[str]:
    return [name.strip() for name in term.split("+")]


def parse_terms(
    terms: Iterable[str], aliases: Mapping[str, Sequence[str]]
) -> tuple[list[str], dict[str, tuple[str, ...]]]:
    """The features that some terms name, and the members of each voting row. An alias stands for features."""
    aliases = {**aliases, "ct-tn": (*aliases["text"], *CT_TN)}
    rows: dict[str, tuple[str, ...]] = {}
    for names in map(names_in, terms):
        members = (member for name in names for member in aliases.get(name, [name]))
        rows["+".join(names)] = tuple(dict.fromkeys(members))
    features = list(dict.fromkeys(name for members in rows.values() for name in members))
    if len(set(rows.values())) > 1:
        rows["vote"] = tuple(features)
    return features, {name: members for name, members in rows.items() if len(members) > 1 or name == "auto"}
