"""What each page says."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import metadata
from typing import Any

import pyarrow as pa
lazy import jinja2

from stancekit.progress import printable
from stancekit.report import figures, tables
from stancekit.report.drawing import draw
from stancekit.report.headlines import egonet_headline, mixing_headlines, predict_headlines
from stancekit.report.methods import predict_methods, references
from stancekit.report.parts import Chart, Page, Section
from stancekit.report.shown import FEWEST_AUTHORS, MOST_ROWS, Shown, largest
from stancekit.results.bench import BenchResult
from stancekit.results.egonet import EgonetResult
from stancekit.results.predict import PredictInfo, PredictResult
from stancekit.results.run import RunResult
from stancekit.scores.metrics import confusion

_NO_SWITCHERS = (
    "The predictions of single posts cannot show who changed sides. They lean on the author's other posts and ties, so "
    "someone who switches tends to be given one side throughout, and the accuracy below does not hold for them. Only "
    "the corrected shares measure change, and they measure it in the whole, not in any person."
)
_WHY_EXPECTED = (
    "A tie is negative if over 17% of its interactions are, so their number alone moves the negative share. Where "
    "more than 17% of all interactions are negative, a tie with many nearly always passes that mark, and a tie with "
    "few often does not. The expected share is what the counts would give if closeness made no difference to an "
    "interaction's tone. Only the gap between the two says something about closeness."
)
_WHAT_MIXING = (
    "Both ends of these ties are authors on the target who take a side. The share by chance is what the ties would "
    "give if sides played no part in who is tied to whom."
)


@cache
def _template() -> Any:
    loader = jinja2.PackageLoader("stancekit.report", "")
    settings = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True, "undefined": jinja2.StrictUndefined}
    return jinja2.Environment(loader=loader, **settings).get_template("page.html")  # type: ignore[arg-type]


def render(
    command: str, title: str, sections: Sequence[Section], synthetic: bool, whole: bool, answer: Sequence[str] = ()
) -> Page:
    """A whole page, or the fragment that a notebook shows. It embeds the very figures that it comes with."""
    drawn = {part.name: draw(part) for section in sections for part in section.parts if isinstance(part, Chart)}
    values = {"command": command, "title": title, "synthetic": synthetic, "whole": whole, "answer": answer}
    html = _template().render(sections=sections, drawings=drawn, version=metadata.version("stancekit"), **values)
    return Page(printable(html), {f"{name}.{form}": file for name in drawn for form, file in drawn[name].files.items()})


def _weights(stacks: Mapping[str, Mapping[str, float]]) -> list[Section]:
    parts = [tables.weights_table(name, weights) for name, weights in stacks.items() if weights]
    return [Section("The vote's weights", "How much each member counts.", parts)] if parts else []


def run_page(run: RunResult, whole: bool = True) -> Page:
    options, answers = run.info["options"], run.answers
    most = answers.rows["shots"].to_numpy() == options["shots"][-1]
    confusions = [
        tables.confusion_table(
            name,
            confusion(answers.truth[most], p.probabilities[most].argmax(1), len(answers.classes)).tolist(),
            answers.classes,
        )
        for name, p in answers.features.items()
    ]
    split = (
        "We set aside 40% of the destination's authors, and trained on none of their posts"
        if options["split"] == "author"
        else f"We split by post, so {run.info['author_overlap']:.0%} of the test posts had an author who was trained on"
    )
    votes = "".join(
        f" The row {name} is a {g['vote']} vote of {', '.join(g['members'])}." for name, g in run.info["groups"].items()
    )
    targets = dict.fromkeys(target for cell in answers.cells for target in (cell.source, cell.destination) if target)
    methods = (
        f"The targets were {'; '.join(targets)}. "
        f"We scored {', '.join(run.info['features'])} with the {options['head']} head. Each cell trained on up to "
        f"{options['source_posts']:,} posts on the source target and {', '.join(map(str, options['shots']))} on the "
        f"destination, and was tested on up to 800 others. {split}; no test text was trained on.{votes} A post that a "
        f"feature did not cover got the commonest training label. Scores are macro F1 over "
        f"{', '.join(answers.classes)}, "
        f"averaged over the seeds {', '.join(map(str, options['seeds']))}. Intervals come from resampling authors."
    )
    sections = [
        Section("Scores and coverage", parts=tables.score_tables(run)),
        Section("Macro F1 against shots", parts=figures.scores(run)),
        *_weights(run.info["stack_weights"]),
        Section("Confusion", f"Test posts at {options['shots'][-1]} shots, summed over pairs and seeds.", confusions),
        Section("Methods", methods),
    ]
    return render("run", "Few-shot stance detection", sections, run.info["data"]["synthetic"], whole)


def _differences(shown: Shown, info: PredictInfo) -> list[Section]:
    if not shown.differences:
        unknown = f"None can be shown: that takes two groups, each with a corrected share and {FEWEST_AUTHORS} authors."
        return [Section("Differences", unknown)] if shown.groups or shown.hidden else []
    kept = shown.differences if info["period"] else largest(shown.differences)
    text = "Groups may share authors, and the intervals allow for that."
    if len({(row["target"], row["group"], row["other"]) for row in kept}) > 1:
        text += " Each interval stands alone: where nothing differs, up to one in twenty will still exclude zero."
    if len(kept) < len(shown.differences):
        text += f" These are the {MOST_ROWS} pairs with most authors, and differences.csv holds all."
    table = tables.difference_table(kept, info["classes"])
    return [Section("Differences", text, [*figures.differences(shown, info), table])]


def predict_page(result: PredictResult, whole: bool = True) -> Page:
    shown, info = Shown.of(result), result.info
    targets = {row["target"]: n for n, row in enumerate(shown.overall)}
    shares = pa.Table.from_pylist(sorted(shown.overall + shown.groups, key=lambda row: targets[row["target"]]))
    hidden = f"Groups of fewer than {FEWEST_AUTHORS} authors could identify people, and are only in shares.csv."
    confusions = [
        tables.confusion_table(target, counts, info["classes"]) for target, counts in info["confusion"].items()
    ]
    sections = [
        Section(
            "Shares",
            " ".join(info["notes"] + [hidden] * bool(shown.hidden)),
            [
                *figures.overall_shares(shown, info),
                *figures.group_shares(shown, info),
                tables.share_table(shares, info["options"]["per"]),
                *tables.planning_tables(info["more_labels"]),
            ],
        ),
        *_differences(shown, info),
        Section("Accuracy and coverage", _NO_SWITCHERS, [tables.accuracy_table(result.accuracy)]),
        *_weights(info["stack_weights"]),
        Section("Confusion", "Labelled posts, each predicted without any label of its author.", confusions),
        Section("Methods", predict_methods(result)),
    ]
    if works := references(result):
        sections.append(Section("References", parts=works))
    return render(
        "predict", "Who is for and who is against", sections, info["synthetic"], whole, predict_headlines(shown, info)
    )


def egonet_page(result: EgonetResult, whole: bool = True) -> Page:
    circles, info = result.circles, result.info
    signed = info["negative_share"] is not None
    frequency = (
        "Frequency is contacts per year, from the first contact with an alter to the ego's last with anyone, "
        "over at least half a year or the log's whole span"
        if info["dated"]
        else "The contacts have no times, so frequency is their count"
    )
    filters = "".join(f" Egos were kept if {name} was at least {least:g}." for name, least in info["filters"].items())
    methods = (
        f"Replies, mentions, retweets, quotes and plain contacts made ties. {frequency}. A tie was active from a "
        f"frequency of {info['min_frequency']:g}.{filters} Circles are MeanShift clusters of each ego's frequencies."
    ) + " A tie was negative if VADER scored over 17% of its interactions at -0.05 or less." * signed
    sections = []
    if len(result.mixing) or info["notes"]:
        table = [tables.mixing_table(result.mixing)] if len(result.mixing) else []
        sections.append(
            Section("Ties by stance", _WHAT_MIXING, [*info["notes"], *figures.mixing(result.mixing), *table])
        )
    if info["caveat"]:
        sections.append(Section("Circles", info["caveat"]))
    else:
        counts = [tables.circles_table(circles, signed), tables.egos_table(circles)]
        sections.append(Section("Circles", parts=[*figures.circle_sizes(circles), *counts]))
        if signed:
            sections.append(Section("Negative ties", _WHY_EXPECTED, figures.negative_ties(circles)))
    answer = [egonet_headline(info), *mixing_headlines(result)]
    return render("egonet", "Ego networks", [*sections, Section("Methods", methods)], info["synthetic"], whole, answer)


def bench_page(result: BenchResult) -> Page:
    sections = [Section("Growth", parts=figures.costs(result)), Section("Stages", parts=[tables.bench_table(result)])]
    return render("bench", "How cost grows", sections, True, True)
