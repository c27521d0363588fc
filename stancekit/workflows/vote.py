"""`vote`: any subset of a finished run, with no feature trained again."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np

from stancekit.contract.task import Prediction
from stancekit.errors import StancekitError, unknown
from stancekit.registry.selection import Group, parse_groups
from stancekit.votes.simple import VOTES
from stancekit.votes.stack import Stack
from stancekit.workflows.runs import Run, open_run
from stancekit.workflows.settings import PathLike, resolve


def with_votes(run: Run, groups: Mapping[str, Group]) -> Run:
    """The run with a row for each group."""
    rows, weights = {}, {}
    for name, group in groups.items():
        if group.vote == "stack":
            rows[name], weights[name] = _stacked(run, group.members)
        else:
            rows[name] = VOTES[group.vote]([run.answers.features[member] for member in group.members])
    info = run.info | {
        "groups": run.info["groups"] | {name: asdict(group) for name, group in groups.items()},
        "stack_weights": run.info["stack_weights"] | weights,
    }
    return replace(run, answers=run.answers.adding(rows), info=info)


def _stacked(run: Run, members: Sequence[str]) -> tuple[Prediction, dict[str, float]]:
    """A stack per cell, learnt from that cell's folds; and each member's mean weight."""
    if (folds := run.folds) is None:
        raise StancekitError("This run kept no out-of-fold predictions to learn from. Run it again with --vote stack.")
    parts, weights = [], []
    for cell, rows in run.answers.cells.items():
        held = folds.cells.get(cell, slice(0))
        stack = Stack.fit([folds.features[name][held] for name in members], folds.truth[held], folds.authors[held])
        parts.append(stack([run.answers.features[name][rows] for name in members]))
        weights.append(stack.weights)
    return Prediction.joined(parts), dict(zip(members, np.mean(weights, 0).round(4).tolist(), strict=True))


def vote(run: Run | PathLike, features: str | Sequence[str], vote: str = "majority") -> Run:
    """The run with a row for the vote of some of its features, named like `ego+roberta`.

    A vote other than the run's own is named like `ego+roberta (soft)`. A run with a folder is saved again.
    """
    run = run if isinstance(run, Run) else open_run(run)
    settings, options = resolve({"features": features, "vote": vote}), run.info["options"]
    aliases = {name: group["members"] for name, group in run.info["groups"].items()} | {
        "text": [options["text_feature"]]
    }
    members, groups = parse_groups(settings["features"], settings["vote"], aliases)
    for name in members:
        if name not in run.info["features"]:
            raise unknown("feature of this run", name, run.info["features"])
    if not groups:
        raise StancekitError("A vote needs two features or more, as in --features ego,roberta.")
    suffix = "" if settings["vote"] == options["vote"] else f" ({settings['vote']})"
    named = {"+".join(group.members) + suffix: replace(group, vote=settings["vote"]) for group in groups.values()}
    result = with_votes(replace(run, info=run.info | {"last_vote": [*members, *named]}), named)
    if result.folder:
        result.save(result.folder)
    return result
