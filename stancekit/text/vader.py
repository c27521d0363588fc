"""vaderSentiment, with its scores unchanged and its time linear in a text's length."""

import heapq
import html
from collections import defaultdict
from functools import cache

from vaderSentiment.vaderSentiment import NEGATE, SentimentIntensityAnalyzer as Vader

NEGATIVE = -0.05
_REACTS = frozenset([*NEGATE, "so", "this"])  # With "n't", all that the negation check reacts to.


class _Analyzer(Vader):
    """VADER lowers the whole text again for each rated word, though it looks at three before and two after."""

    @staticmethod
    def _negation_check(valence: float, words: list[str], start: int, i: int) -> float:
        low = max(i - 3, 0)
        near = " ".join(words[low:i]).lower()
        if "n't" not in near and _REACTS.isdisjoint(near.split()):
            return valence
        return Vader._negation_check(valence, words[low : i + 1], start, i - low)

    @staticmethod
    def _special_idioms_check(valence: float, words: list[str], i: int) -> float:
        return Vader._special_idioms_check(valence, words[i - 3 : i + 3], 3)

    @staticmethod
    def _but_check(words: list[str], sentiments: list[float]) -> list[float]:
        """As VADER's, which for each valence scales the first one equal to it, but without searching."""
        but = next((i for i, word in enumerate(words) if word.lower() == "but"), None)
        places: dict[float, list[int]] = defaultdict(list)
        for i, valence in enumerate(sentiments):
            if but is not None and valence:
                heapq.heappush(places[valence], i)
                first = heapq.heappop(places[valence])
                sentiments[first] = valence * (0.5 if first < but else 1.5 if first > but else 1)
                heapq.heappush(places[sentiments[first]], first)
        return sentiments


@cache
def analyzer() -> Vader:
    return _Analyzer()


def clean(text: str) -> str:
    """Undo what platforms and keyboards do that hides `<3` and `isn't` from VADER."""
    return html.unescape(text).replace("\u2019", "'").replace("\u2018", "'")


def compound(text: str) -> float:
    """VADER's compound score of a cleaned text, from -1 to 1."""
    return float(analyzer().polarity_scores(clean(text))["compound"])
