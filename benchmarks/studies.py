"""Label studies whose truth is known: a corpus with hidden labels, coders, and the ways in which real studies go wrong.

Each study draws with `sk.sample`, fills the sheets, and gives what `sk.predict` is then called with. The towns are
synthetic.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import stancekit as sk

IRRELEVANT = "IRRELEVANT"
COSTLY = Path(__file__).with_name("costly.py")


@dataclass
class Trial:
    """One draw of a study. `truth` has every post with its true `stance`."""

    truth: pd.DataFrame
    corpus: sk.Corpus
    folder: Path
    seed: int
    labels: int = 200  # For each target.
    model: dict[str, Any] = field(default_factory=lambda: {"features": "ngrams"})
    options: dict[str, Any] = field(default_factory=dict)  # What `predict` gets besides.

    def draw(self, part: float = 1, corpus: sk.Corpus | None = None, **how: Any) -> pd.DataFrame:
        """A further sheet, filled in truthfully."""
        how |= {key: value for key, value in self.options.items() if key in ("labels", "per")}
        how |= self.model if how.get("informative") else {}
        size = round(part * self.labels * len(self.corpus.targets))
        sheet = sk.sample(corpus or self.corpus, size, seed=self.seed, **how).to_pandas().drop(columns="stance")
        return sheet.merge(self.truth[["id", "target", "stance"]], how="left")

    def give(self, table: pd.DataFrame, option: str = "labels") -> None:
        files = self.options.setdefault(option, [])
        files.append(self.folder / f"{option}{len(files)}.parquet")
        table.to_parquet(files[-1])

    def predict(self) -> sk.Predicted:
        return sk.predict(self.corpus, seeds=self.seed, **self.model, **self.options)

    @property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)


@cache
def town(
    irrelevant: float = 0.0, undecided: float = 0.1, posts_each: int | None = None, rare_words: bool = False
) -> tuple[pd.DataFrame, sk.Corpus]:
    """About 3,000 posts over two months. Busy authors lean one way, some authors waver, and opinion shifts."""
    rng = np.random.default_rng(0)
    posts = np.full(3000 // posts_each, posts_each) if posts_each else np.minimum(rng.zipf(1.9, 900), 40)
    user = rng.permutation(np.repeat(np.arange(len(posts)), posts))
    late = np.arange(len(user)) >= len(user) / 2
    leaning = rng.random(len(posts)) + 0.25 * (posts > 3)
    stance = np.where(leaning[user] + rng.normal(0, 0.1, len(user)) - 0.25 * late > 0.5, "FAVOR", "AGAINST")
    stance = np.where(rng.random(len(user)) < undecided, "NONE", stance)
    stance = np.where(rng.random(len(user)) < irrelevant, IRRELEVANT, stance)
    # A word comes from the post's class or from anywhere, and irrelevant posts mostly read like FAVOR.
    reads_as = np.where((stance == IRRELEVANT) & (rng.random(len(user)) < 0.8), "FAVOR", stance)
    texts = [
        " ".join(f"{name}{rng.integers(12)}" if rng.random() < 0.2 else f"w{rng.integers(200)}" for _ in range(8))
        for name in reads_as
    ]
    if rare_words:  # Too many for a few labels to teach. A word is a number, and its remainder by 3 gives its class.
        remainders = (stance == "AGAINST") + 2 * (stance == "NONE")
        texts = [" ".join(map(str, 3 * rng.integers(400, size=3) + remainder)) for remainder in remainders]
    truth = pd.DataFrame({"id": [f"{key:x}" for key in rng.permutation(2**20)[: len(user)]], "target": "the tram"})
    truth["user"], truth["text"], truth["stance"] = [f"u{number}" for number in user], texts, stance
    truth["time"] = pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(np.linspace(0, 59, len(user)), "D").round(
        "s"
    )
    truth["ward"] = [f"ward {number % 3}" for number in user]
    return truth, sk.load(posts=truth.drop(columns="stance"))


def true_shares(truth: pd.DataFrame, per: str = "author") -> pd.Series:
    """The estimand by target and stance, straight from its definition."""
    votes = 1 / truth.groupby(["target", "user"])["id"].transform("size") if per == "author" else 1.0
    totals = truth.assign(votes=votes).pivot_table("votes", "target", "stance", "sum", fill_value=0)
    relevant = totals.drop(columns=IRRELEVANT, errors="ignore")
    shares = relevant.div(relevant.sum(axis=1), axis=0)
    if IRRELEVANT in totals:
        shares[IRRELEVANT] = totals[IRRELEVANT] / totals.sum(axis=1)
    return shares.stack()


def one_sheet(trial: Trial) -> None:
    trial.give(trial.draw())


def by_post(trial: Trial) -> None:
    trial.give(trial.draw(by="post"))


def by_user(trial: Trial) -> None:
    trial.give(trial.draw(by="user"))


def half_informative(trial: Trial) -> None:
    trial.give(trial.draw(0.5))
    trial.give(trial.draw(0.5, informative=True))


def known_accounts(trial: Trial) -> None:
    one_sheet(trial)
    users = trial.truth.loc[trial.truth["stance"] == "FAVOR", "user"].drop_duplicates()[-60:]
    trial.give(pd.DataFrame({"user": users, "stance": "FAVOR"}))


def _model_labels(trial: Trial) -> pd.DataFrame:
    """A simulated language model, which takes a quarter of the other posts for FAVOR."""
    errs = np.random.default_rng(1).random(len(trial.truth)) < 0.25
    return trial.truth[["id"]].assign(stance=trial.truth["stance"].mask(errs, "FAVOR"))


def model_as_scores(trial: Trial) -> None:
    one_sheet(trial)
    trial.give(_model_labels(trial), "scores")


def model_as_labels(trial: Trial) -> None:
    sheet, others = trial.draw(), _model_labels(trial)
    trial.give(sheet)
    trial.give(others[~others["id"].isin(sheet["id"])])


def second_month(trial: Trial) -> None:
    january = trial.truth[trial.truth["time"].dt.month == 1].drop(columns="stance")
    trial.give(trial.draw(0.75, sk.load(posts=january)))


def topped_up(trial: Trial) -> None:
    second_month(trial)
    trial.give(trial.draw(0.25))


def skipping(trial: Trial) -> None:
    sheet = trial.draw()
    skipped = (sheet["stance"] == "AGAINST") & (trial.rng.random(len(sheet)) < 0.4)
    trial.give(sheet.assign(stance=sheet["stance"].mask(skipped)))


def unfinished(trial: Trial) -> None:
    sheet = trial.draw(2)
    trial.give(sheet.assign(stance=sheet["stance"].mask(sheet.index >= len(sheet) / 2)))


def two_coders(trial: Trial) -> None:
    """They differ on a fifth of all posts. Each counts for half of such a post, in the truth too."""
    differs = np.random.default_rng(1).random(len(trial.truth)) < 0.2
    other = trial.truth["stance"].map({"FAVOR": "NONE", "AGAINST": "NONE", "NONE": "FAVOR"})
    second = trial.truth.assign(stance=trial.truth["stance"].mask(differs, other))
    sheet = trial.draw()
    trial.give(sheet.assign(coder="first"))
    trial.give(sheet.drop(columns="stance").merge(second[["id", "stance"]]).assign(coder="second"))
    trial.truth = pd.concat([trial.truth, second], ignore_index=True)


def mostly_unread(trial: Trial, read: int = 300) -> None:
    one_sheet(trial)
    trial.model = {"features": "ngrams+costly", "vote": "stack", "plugin": COSTLY, "read": read}


def in_wards(trial: Trial) -> None:
    trial.give(trial.draw(0.9))
    trial.options["group_by"] = "ward"


Study = Callable[[Trial], None]
DESIGNS: dict[str, Study] = {
    "by post": by_post,
    "by vote": one_sheet,
    "by user": by_user,
    "half informative": half_informative,
}
# Each study, with the arguments of its town.
STUDIES: dict[str, tuple[Study, dict[str, Any]]] = {
    "30% irrelevant, reading like one side": (one_sheet, {"irrelevant": 0.3}),
    "a sheet and a list of known accounts": (known_accounts, {}),
    "a model's labels as --scores": (model_as_scores, {}),
    "a model's labels as --labels": (model_as_labels, {}),
    "a second month, not sampled": (second_month, {}),
    "a second month, topped up": (topped_up, {}),
    "40% of one side skipped": (skipping, {}),
    "a sheet half done": (unfinished, {}),
    "7 posts each, a tenth NONE": (one_sheet, {"posts_each": 7}),
    "two coders who differ on a fifth": (two_coders, {}),
    "a class of 5%": (one_sheet, {"undecided": 0.05}),
    "groups of 60 labels": (in_wards, {}),
    "half informative": (half_informative, {}),
    "rare words": (one_sheet, {"rare_words": True}),
    "most posts unread": (mostly_unread, {"rare_words": True}),
    "nearly all posts unread": (partial(mostly_unread, read=120), {"rare_words": True}),
}
