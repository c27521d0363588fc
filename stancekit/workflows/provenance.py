"""What happened in `predict`: the facts for `predict.json` and for the methods paragraph."""

import json
import re
from annotationlib import Format, get_annotations
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from stancekit.corpus.classes import IRRELEVANT
from stancekit.corpus.labels import Labels
from stancekit.corpus.sheets import ADJUDICATION
from stancekit.corpus.sources import file_hash
from stancekit.graph.graph import Graph
from stancekit.protocol.crossfit import FOLDS
from stancekit.protocol.guessing import FEW_SHOTS
from stancekit.protocol.labelling import Labeller
from stancekit.registry.feature import Feature
from stancekit.registry.plugin import Plugin
from stancekit.registry.selection import MODEL
from stancekit.results.predict import PredictInfo
from stancekit.results.provenance import (
    ClassifierInfo,
    CodingInfo,
    Design,
    FeatureInfo,
    ModelInfo,
    PluginInfo,
    PostsInfo,
    TargetInfo,
)
from stancekit.settings.secrets import HIDDEN
from stancekit.shares.designs import BY_POST, BY_USER, INFORMATIVE
from stancekit.shares.draws import Draw
from stancekit.workflows.findings import Findings
from stancekit.workflows.run import data_info, library_versions
from stancekit.workflows.study import Study

RECORD = "predict.json"
_FORMAT = {"format": "stancekit predict", "format_version": 1}
_COMMIT = re.compile(r"[0-9a-f]{40}")


def describe(study: Study, labeller: Labeller, findings: Sequence[Findings]) -> PredictInfo:
    chosen, grouping = labeller.chosen, findings[0].grouping
    members = [*(feature.name for feature in chosen.features), *labeller.scores]
    rows = np.concatenate([each.survey.rows for each in findings])
    return {
        "options": study.settings.as_dict() | {"head": chosen.head.name},
        "features": members,
        "vote": chosen.groups[MODEL].vote.name if len(members) > 1 else None,
        "classes": study.pool.classes,
        "synthetic": study.corpus.synthetic,
        "group_by": grouping.by if grouping else None,
        "period": grouping.period if grouping else None,
        "event": grouping.event if grouping else None,
        "notes": [note for each in findings for note in each.notes()],
        "more_labels": {each.target: needed for each in findings if (needed := each.more_labels())},
        "read": {each.target: each.model.read for each in findings if any(f.costly for f in chosen.features)},
        "stack_weights": {each.target: each.model.weights for each in findings if each.model.weights},
        "confusion": {each.target: each.confusion() for each in findings},
        "data": data_info(study.corpus),
        "analysed": _posts(study, rows),
        "targets": {each.target: _target(each) for each in findings},
        "coding": _coding(study.labels, set(rows.tolist())),
        "classifier": _classifier(study, labeller, rows, any(each.model.stopped for each in findings)),
        "versions": library_versions(),
    }


def as_json(info: PredictInfo) -> str:
    """The text of `predict.json`."""
    return json.dumps(_FORMAT | dict(info), indent=2, default=str) + "\n"


def _posts(study: Study, rows: np.ndarray) -> PostsInfo:
    offers, first, last = study.corpus.offers, None, None
    if "posts.time" in offers:
        span = pc.min_max(study.pool.posts["time"].take(rows)).as_py()
        first, last = (span[end] and span[end].date().isoformat() for end in ("min", "max"))
    authors = len(np.unique(study.pool.authors[rows])) if "posts.user" in offers else None
    return {"posts": len(rows), "authors": authors, "first": first, "last": last}


def _target(found: Findings) -> TargetInfo:
    study, survey, sample = found.study, found.survey, found.survey.sample
    labels, labelled = study.pool.labels[survey.rows], study.outcomes[survey.rows].any(1)
    classes = study.pool.classes
    designs = {post: design for draw in survey.draws for design in [_design(draw)] for post in draw.reached.tolist()}
    return {
        "posts": len(survey.rows),
        "labelled": int(labelled.sum()),
        "by_account": int(study.by_account[survey.rows].sum()),
        "irrelevant": int((labels == classes.index(IRRELEVANT)).sum()) if IRRELEVANT in classes else 0,
        "drawn": dict(Counter(designs[post] for post in np.flatnonzero(sample.labelled).tolist())),
        "skipped": int(sample.skipped.sum()),
        "not_reached": sum(len(draw.posts) - len(draw.reached) for draw in survey.draws),
        "as_given": int(sample.as_given.sum()),
        "later": int((~sample.covered).sum()) if sample.covered.any() else 0,
        "unlocated": float(sample.unlocated),
        "source_posts": found.model.source_posts,
        "with_siblings": int((~labelled & ~found.model.new_author).sum()),
        "few_labels": bool((labels >= 0).sum() < FEW_SHOTS),
        "answered": found.is_answered,
        "power": found.estimator.power if found.estimator.is_possible else None,
    }


def _design(draw: Draw) -> Design:
    if draw.whole_authors:
        return "authors"
    if draw.design == INFORMATIVE:
        return "informative"
    if draw.design == BY_USER:
        return "user"
    if draw.design == BY_POST or np.allclose(draw.chances, draw.chances[:1]):
        return "post"
    return "vote" if draw.frame else "stated"


def _coding(everywhere: Labels, rows: set[int]) -> CodingInfo:
    """Of the labels on some rows. Coders are counted, and never named."""
    labels = Labels([(entry, kept) for entry, posts in everywhere.rows if (kept := [p for p in posts if p in rows])])
    coders = {coder for given in [*labels.coded.values(), *labels.of_accounts.values()] for coder in given}
    ruled = {post for entry, posts in labels.rows if entry.drawn == ADJUDICATION and entry.stance for post in posts}
    agreement = labels.agreement
    return {
        "coders": len(coders) if coders - {None} else None,
        "shared": agreement.posts if agreement else 0,
        "percent": agreement.percent if agreement else None,
        "alpha": agreement.alpha if agreement else None,
        "adjudicated": len(ruled),
        "disputed": len(labels.disputed),
    }


def _classifier(study: Study, labeller: Labeller, rows: np.ndarray, stopped: bool) -> ClassifierInfo:
    chosen, group = labeller.chosen, labeller.chosen.groups[MODEL]
    files = {file if file in labeller.scores else Path(file).name: Path(file) for file in study.settings.scores}
    return {
        "features": {feature.name: _feature(feature) for feature in chosen.features},
        "scores": {
            name: {"sha256": file_hash(files[name]), "posts": int(scores.covered[rows].sum())}
            for name, scores in labeller.scores.items()
        },
        "head": _plugin(chosen.head) if any(feature.takes("predict", "head") for feature in chosen.features) else None,
        "vote": _plugin(group.vote) if len(chosen.features) + len(labeller.scores) > 1 else None,
        "vote_learns": group.vote.learns,
        "guesses": group.guesses,
        "stopped": stopped,
        "folds": FOLDS,
    }


def _plugin(plugin: Plugin) -> PluginInfo:
    stored = plugin.describe()
    options = stored["options"]
    return {"summary": plugin.summary, "provider": stored["from"], "options": options, "versions": stored["versions"]}


def _feature(feature: Feature) -> FeatureInfo:
    plugin, defaults = _plugin(feature), type(feature.options)().as_dict()
    changed = {
        name: value
        for name, value in plugin["options"].items()
        if value not in (defaults[name], HIDDEN) and name not in ("model", *plugin["versions"])
        if "://" not in str(value)
    }
    return {
        **plugin,
        "model": _model(plugin),
        "changed": changed,
        "zero_shot": feature.zero_shot,
        "of_authors": feature.is_of_authors,
        "costly": feature.costly,
        "node2vec": _is_embedded_graph(feature),
    }


def _model(plugin: PluginInfo) -> ModelInfo | None:
    """The model that the option `model` names. A folder goes by its own name, without the path to it."""
    name, version = plugin["options"].get("model"), str(plugin["versions"].get("model"))
    if not name or not isinstance(name, str):
        return None
    if "model" in plugin["versions"] and Path(name).exists():
        return {"name": Path(name).resolve().name, "revision": None, "local": True}
    return {"name": name, "revision": version if _COMMIT.fullmatch(version) else None, "local": False}


def _is_embedded_graph(feature: Feature) -> bool:
    """Whether it says that it builds a graph, and leaves the embedding to the default."""
    if feature.implements("embed") or not (feature.implements("build") and feature.takes("predict", "vectors")):
        return False
    return get_annotations(feature.module.build, format=Format.FORWARDREF).get("return") in (Graph, "sk.Graph")
