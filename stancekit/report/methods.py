"""The methods paragraph of `predict`, in plain text. Each sentence appears only if what it says happened."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator

from stancekit.corpus.classes import IRRELEVANT
from stancekit.report.bibliography import WORKS
from stancekit.report.tables import listed
from stancekit.results.predict import PredictInfo, PredictResult
from stancekit.results.provenance import Design, FeatureInfo, PluginInfo, TargetInfo

_NAMED_TARGETS = 6  # More are counted, and not listed.
_DESIGNS: dict[Design, str] = {
    "post": "at random with equal chances",
    "vote": "at random with chances inversely proportional to the author's number of posts",
    "user": "at random with an equal chance for each author",
    "authors": "through a random sample of authors",
    "informative": "at random with higher chances where a classifier was unsure (Zrnic and Candès 2024)",
    "stated": "at random with known, unequal chances",
}


def predict_methods(result: PredictResult) -> str:
    info = result.info
    parts = [_data(info), _labels(info), _coding(info), _members(info), _training(info), _reading(result)]
    parts += [_accuracy(result), _shares(info), _differences(result)]
    software = f"The analysis used stancekit {info['versions']['stancekit']}, with seed {info['options']['seeds'][0]}."
    return " ".join([*(sentence for part in parts for sentence in part), software])


def references(result: PredictResult) -> list[str]:
    """The works that the paragraph cites, in alphabetical order."""
    text = predict_methods(result)
    return [work for citation, work in WORKS.items() if citation in text]


def _count(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def _were(number: int, noun: str) -> str:
    return f"{_count(number, noun)} {'was' if number == 1 else 'were'}"


def _named(targets: list[str]) -> str:
    return listed(targets) if len(targets) <= _NAMED_TARGETS else _count(len(targets), "target")


def _where(info: PredictInfo, holds: Callable[[TargetInfo], object]) -> list[str]:
    return [name for name, target in info["targets"].items() if holds(target)]


def _on(info: PredictInfo, targets: list[str]) -> str:
    """Words that confine a sentence to some targets; none if it holds of all."""
    return "" if len(targets) == len(info["targets"]) else f" on {_named(targets)}"


def _total(info: PredictInfo, count: Callable[[TargetInfo], int]) -> int:
    return sum(map(count, info["targets"].values()))


def _data(info: PredictInfo) -> Iterator[str]:
    posts, kinds = info["analysed"], info["data"]["interactions"]
    authors = f" by {_count(posts['authors'], 'author')}" if posts["authors"] else ""
    dates = f", dated from {posts['first']} to {posts['last']}" if posts["first"] else ""
    noun = "synthetic post" if info["synthetic"] else "post"
    yield f"We analysed {_count(posts['posts'], noun)}{authors} on {_named(list(info['targets']))}{dates}."
    if not posts["authors"]:
        yield "The data named no authors, so each post counted as having its own."
    if kinds:
        each = listed(_count(number, kind) for kind, number in kinds.items())
        yield f"The data also held {_count(sum(kinds.values()), 'record')} of interaction between accounts: {each}."
    yield f"The stances were {listed(name.lower() for name in info['classes'] if name != IRRELEVANT)}."


def _labels(info: PredictInfo) -> Iterator[str]:
    targets = info["targets"]
    if not (labelled := _total(info, lambda t: t["labelled"])):
        yield "These posts had no labels."
        return
    each = listed(f"{target['labelled']:,} on {name}" for name, target in targets.items())
    yield f"In all, {_were(labelled, 'post')} labelled{f' ({each})' if 1 < len(targets) <= _NAMED_TARGETS else ''}."
    drawn = sum((Counter(target["drawn"]) for target in targets.values()), Counter())
    if drawn:
        ways = [f"{number:,} {_DESIGNS[design]}" for design, number in drawn.items()]
        yield f"Of these, we drew {listed(ways)}{', separately for each target' if len(targets) > 1 else ''}."
    if others := labelled - drawn.total():
        which = f"The other {_were(others, 'label')}" if drawn else "These labels were"
        yield f"{which} not treated as a random sample."
    if by_account := _total(info, lambda t: t["by_account"]):
        yield f"Of the labels, {by_account:,} came from a label on the post's author, and not on the post itself."
    if skipped := _total(info, lambda t: t["skipped"]):
        yield f"A further {_were(skipped, 'post')} drawn but skipped in coding."
    if not_reached := _total(info, lambda t: t["not_reached"]):
        yield f"Coding ended before the last {_count(not_reached, 'drawn post')}, which we treated as not drawn."
    if irrelevant := _total(info, lambda t: t["irrelevant"]):
        yield f"The labels marked {_count(irrelevant, 'post')} as irrelevant or outside these stances."


def _coding(info: PredictInfo) -> Iterator[str]:
    coding = info["coding"]
    if coding["coders"]:
        yield f"The coding was done by {_count(coding['coders'], 'coder')}."
    if coding["shared"]:
        yield (
            f"On the {_count(coding['shared'], 'post')} with more than one coder, agreement was "
            f"{coding['percent']:.0f}%, and Krippendorff's alpha {coding['alpha']:.2f} (Krippendorff 2004)."
        )
    elif _total(info, lambda t: t["labelled"]):
        yield "Agreement between coders was not measured."
    if coding["adjudicated"]:
        yield f"Adjudication settled {_count(coding['adjudicated'], 'post')}."
    if coding["disputed"]:
        in_shares = ", and each coder's label counted equally in the shares" if _estimated(info) else ""
        yield (
            f"Where coders disagreed without adjudication ({_count(coding['disputed'], 'post')}), the classifier "
            f"learnt from the majority's label if there was one{in_shares}."
        )


def _in_words(plugin: PluginInfo) -> str:
    """The first sentence of a plugin's own summary, as a phrase."""
    sentence = re.split(r"(?<=\w\w)\.\s+(?=[A-Z])", plugin["summary"])[0].rstrip(". ")
    if not sentence:
        return f"a component from {plugin['provider']}"
    first = sentence.split()[0]
    return sentence if any(map(str.isupper, first[1:])) else sentence[0].lower() + sentence[1:]


def _feature(feature: FeatureInfo) -> str:
    details = []
    if model := feature["model"]:
        revision = f"revision {model['revision']}" if model["revision"] else "revision not known"
        details.append(f"model {model['name']}, {'a local copy' if model['local'] else revision}")
    details += [f"{name.replace('_', ' ')} set to {value!r}" for name, value in feature["changed"].items()]
    embedding = ", embedded by node2vec (Grover and Leskovec 2016)" if feature["node2vec"] else ""
    return _in_words(feature) + embedding + (f" ({'; '.join(details)})" if details else "")


def _is_trained(info: PredictInfo) -> bool:
    return bool(_total(info, lambda t: t["labelled"] + t["source_posts"]))


def _features(info: PredictInfo) -> list[FeatureInfo]:
    """Those that had a say. Without labels, only those that need none do, and those that carry their guesses."""
    classifier = info["classifier"]
    return [
        feature
        for feature in classifier["features"].values()
        if _is_trained(info) or feature["zero_shot"] or (classifier["guesses"] and feature["of_authors"])
    ]


def _members(info: PredictInfo) -> Iterator[str]:
    members = [_feature(feature) for feature in _features(info)]
    for scores in info["classifier"]["scores"].values():
        members.append(f"another model's predictions, supplied for {_count(scores['posts'], 'post')}")
    if len(members) == 1:
        yield f"Posts were classified from {members[0]}."
    elif members:
        numbered = "; ".join(f"({number}) {member}" for number, member in enumerate(members, 1))
        yield f"Posts were classified by an ensemble of {len(members)} members: {numbered}."


def _training(info: PredictInfo) -> Iterator[str]:
    classifier, labelled = info["classifier"], _total(info, lambda t: t["labelled"])
    if (head := classifier["head"]) and _is_trained(info):
        yield f"Vector representations were classified by {_in_words(head)}."
    if sources := max(target["source_posts"] for target in info["targets"].values()):
        yield f"A target's classifier also learnt from up to {_count(sources, 'labelled post')} on other targets."
    if classifier["guesses"] and (few := _where(info, lambda t: t["few_labels"])):
        features = classifier["features"].values()
        carried = ", and used to self-train the members that describe authors (Yarowsky 1995)"
        yield (
            f"With {'few' if labelled else 'no'} labels{_on(info, few)}, stances were guessed by the members that need "
            f"none{carried if any(feature['of_authors'] for feature in features) else ''}."
        )
    if (vote := classifier["vote"]) and (labelled or not classifier["vote_learns"]) and _is_ensemble(info):
        yield f"The ensemble's answer was {_in_words(vote)}."
    if _total(info, lambda t: t["with_siblings"]):
        yield "Where an author had labelled posts, those labels also informed the predictions for their other posts."
    if info["options"].get("by") == "user":
        yield "An author's stance came from the mean of their posts' labels, or else predicted probabilities."
    if unanswered := _where(info, lambda t: not t["answered"]):
        yield f"Posts on {_named(unanswered)} were not classified, for lack of labels."


def _is_ensemble(info: PredictInfo) -> bool:
    return len(_features(info)) + len(info["classifier"]["scores"]) > 1


def _reading(result: PredictResult) -> Iterator[str]:
    info = result.info
    if not (costly := [feature for feature in _features(info) if feature["costly"]]):
        return
    readers = listed(
        f"the model {f['model']['name']}" if f["model"] else f'the member "{_in_words(f)}"' for f in costly
    )
    readers = readers[0].upper() + readers[1:]
    unlabelled = {row["target"]: row["unlabelled"] for row in result.accuracy.to_pylist()}
    if not (partly := [name for name, read in info["read"].items() if read < unlabelled[name]]):
        yield f"{readers} read every post."
        return
    labelled = "every labelled post, and " if _total(info, lambda t: t["labelled"]) else ""
    part = f"{sum(info['read'].values()):,} of the {sum(unlabelled.values()):,} unlabelled posts"
    yield f"{readers} read {labelled}{part}."
    if info["classifier"]["stopped"]:
        stopped = _on(info, _where(info, lambda t: not t["few_labels"]))
        yield f"Reading{stopped} stopped after the labelled posts, since it did not improve the predictions for them."
    taught = [name for name in partly if info["read"][name]]
    for few, way in ((True, "at random"), (False, "where the classifier was least sure, a few for each author first")):
        if chosen := [name for name in taught if info["targets"][name]["few_labels"] == few]:
            yield f"The unlabelled posts to read{_on(info, chosen)} were chosen {way}."
    if taught:
        yield (
            "For the rest, a ridge regression on n-grams and on the words around the target imitated those readings "
            "(Hinton, Vinyals and Dean 2015)."
        )


def _accuracy(result: PredictResult) -> Iterator[str]:
    info, rows = result.info, result.accuracy.to_pylist()
    if measured := [row for row in rows if not math.isnan(row["expected_accuracy"])]:
        values = sorted(row["expected_accuracy"] for row in measured)
        each = [
            f"{r['expected_accuracy']:.2f} (95% interval {r['low']:.2f} to {r['high']:.2f}) on {r['target']}"
            for r in measured
        ]
        found = listed(each) if len(each) <= _NAMED_TARGETS else f"from {values[0]:.2f} to {values[-1]:.2f}"
        yield f"Cross-validated on the random sample, the expected accuracy on the unlabelled posts was {found}."
    unmeasured = [row["target"] for row in rows if math.isnan(row["expected_accuracy"]) and row["unlabelled"]]
    if unmeasured := [name for name in unmeasured if info["targets"][name]["answered"]]:
        yield f"The accuracy of the predictions{_on(info, unmeasured)} was not measured."


def _estimated(info: PredictInfo) -> list[str]:
    return _where(info, lambda t: t["power"] is not None)


def _shares(info: PredictInfo) -> Iterator[str]:
    if lacking := _where(info, lambda t: t["power"] is None):
        yield f"No shares of the stances were estimated{_on(info, lacking)}, for lack of a random sample of labels."
    if not (targets := [info["targets"][name] for name in _estimated(info)]):
        return
    by_author = info["options"]["per"] == "author" and info["analysed"]["authors"]
    votes = "each author one vote, divided among their posts" if by_author else "each post one vote"
    relevant = ", and leave out irrelevant posts" if IRRELEVANT in info["classes"] else ""
    yield f"The shares of the stances give {votes}{relevant}."
    if assisted := _where(info, lambda t: t["power"]):
        yield (
            f"Shares{_on(info, assisted)} are prediction-powered estimates (Angelopoulos, Duchi and Zrnic 2023; "
            "Särndal, Swensson and Wretman 1992): the classifier's mean over all posts, predicted in "
            f"{info['classifier']['folds']} folds by author and scaled to minimise the variance, was corrected by its "
            "errors on the random sample, each weighted by the inverse of its chance of being drawn."
        )
    if plain := _where(info, lambda t: t["power"] == 0):
        yield (
            f"Shares{_on(info, plain)} are means of the sampled labels, each weighted by the inverse of its chance of "
            "being drawn (Särndal, Swensson and Wretman 1992), since the classifier did not make them more precise."
        )
    if as_given := sum(target["as_given"] for target in targets):
        yield f"Posts that were labelled before the draw ({as_given:,}) each stood for themselves alone."
    yield "The 95% intervals are Wilson intervals for the sample's effective size (Wilson 1927)."
    later = sum(target["later"] for target in targets)
    unknown = {
        "the skipped posts": any(target["skipped"] for target in targets),
        f"the {_count(later, 'post')} added after the draw": later,
        "posts that may have had no chance of being drawn": any(target["unlocated"] for target in targets),
    }
    if left_open := [words for words, found in unknown.items() if found]:
        yield f"They allow for any label on {listed(left_open)} (Manski 1989)."
    yield "The shares describe these posts, and no wider public."


def _differences(result: PredictResult) -> Iterator[str]:
    info = result.info
    if not (_estimated(info) and (info["event"] or info["group_by"])):
        return
    if info["event"]:
        groups, pairs = f"for the posts before {info['event']} and for those from then on", "between the two"
    elif info["period"]:
        groups, pairs = f"for each {info['period']} (in UTC)", f"between each {info['period']} and the one before"
    else:
        groups, pairs = f'for each value of "{info["group_by"]}"', "between pairs of groups"
    yield f"Shares were estimated in the same way {groups}, where the sample allowed."
    if not all(map(math.isnan, result.differences["difference"].to_pylist())):
        yield (
            f"Intervals for the differences {pairs} combine those of the two shares by the method of variance "
            "estimates recovery (Newcombe 1998; Zou and Donner 2008), with a correlation from both shares' linearised "
            "errors, summed within each sampled cluster. They are not adjusted for multiple comparisons."
        )
