"""`vote`: any subset of a finished run, with no feature trained again."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from stancekit.errors import StancekitError, unknown
from stancekit.registry.selection import Group, parse_groups
from stancekit.scores.answers import Answers
from stancekit.votes.simple import majority, soft
from stancekit.workflows.runs import Run, open_run
from stancekit.workflows.settings import PathLike, resolve

_VOTES = {"majority": majority, "soft": soft}


def with_votes(answers: Answers, groups: Mapping[str, Group]) -> Answers:
    return answers.adding(
        {name: _VOTES[group.vote]([answers.features[m] for m in group.members]) for name, group in groups.items()}
    )


def vote(run: Run | PathLike, features: str | Sequence[str], vote: str = "majority") -> Run:
    """The run with a row for the vote of some of its features, named like `ego+roberta`.

    A vote other than the run's own is named like `ego+roberta (soft)`. A run with a folder is saved again.
    """
    run = run if isinstance(run, Run) else open_run(run)
    settings, options = resolve({"features": features, "vote": vote}), run.info["options"]
    members, groups = parse_groups(settings["features"], settings["vote"], options["text_feature"])
    for name in members:
        if name not in run.info["features"]:
            raise unknown("feature of this run", name, run.info["features"])
    if not groups:
        raise StancekitError("A vote needs two features or more, as in --features ego,roberta.")
    suffix = "" if settings["vote"] == options["vote"] else f" ({settings['vote']})"
    named = {("+".join(members) if name == "vote" else name) + suffix: group for name, group in groups.items()}
    info = run.info | {"groups": run.info["groups"] | {name: asdict(group) for name, group in named.items()}}
    result = Run(with_votes(run.answers, named), info | {"last_vote": [*members, *named]}, run.folder)
    if result.folder:
        result.save(result.folder)
    return result
