"""Which texts VADER need not score: bounds on its sum, from the words alone.

A rated word with nothing near it that VADER reacts to adds just its lexicon value. Any other adds something
within bounds. Where the bounds of the sum lie on one side of the threshold, the text's sign is settled.
"""

import string
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from vaderSentiment import vaderSentiment as vader

from stancekit.simd import kernel
from stancekit.text.vader import analyzer, clean

# What a word can do to the rated words near it.
_BOOSTS, _NEGATES, _STRESSES, _UNRULY, _BUT, _CAPITALS, _RATED = (1 << bit for bit in range(7))
_COMPARED = 32
_ANY = 1e9  # No bound.
_THRESHOLD = -0.1935  # The sum from which the rounded compound score is -0.05, to within 0.001.


@dataclass(frozen=True)
class _Words:
    """What VADER makes of each distinct token."""

    valence: np.ndarray
    flags: np.ndarray


@cache
def _unruly() -> frozenset[str]:
    """One word of each phrase that VADER has a rule for, and the words with rules of their own."""

    def rarity(word: str) -> tuple[bool, int]:
        return word in analyzer().lexicon, len(word)

    phrases = [*vader.SPECIAL_CASES, *(phrase for phrase in vader.BOOSTER_DICT if " " in phrase)]
    return frozenset(
        {max(reversed(phrase.split()), key=rarity) for phrase in phrases} | {"no", "least", "never", "without"}
    )


def _describe(tokens: pa.Array) -> _Words:
    stripped = pc.utf8_trim(tokens, string.punctuation)
    words = pc.if_else(pc.greater(pc.utf8_length(stripped), 2), stripped, tokens)
    lower = pc.utf8_lower(words)

    def among(options: object) -> np.ndarray:
        return pc.is_in(lower, pa.array(list(options))).to_numpy(False)  # type: ignore[call-overload]

    def look_up(values: dict[str, float]) -> np.ndarray:
        return pa.array(values.values()).take(pc.index_in(lower, pa.array(values))).fill_null(0).to_numpy()

    lexicon = analyzer().lexicon
    negates = among(vader.NEGATE) | pc.match_substring(lower, "n't").to_numpy(False)
    dotted = pc.match_substring(words, "\u0130").to_numpy(False)  # Arrow and Python lower this I differently.
    flags = (
        _BOOSTS * among(vader.BOOSTER_DICT)
        | _NEGATES * negates
        | _STRESSES * among(["so", "this"])
        | _UNRULY * (among(_unruly()) | dotted)
        | _BUT * among(["but"])
        | _CAPITALS * pc.equal(pc.utf8_upper(words), words).to_numpy(False)
        | _RATED * among(lexicon)
    )
    return _Words(look_up(lexicon), flags.astype(np.uint8))


def screen(texts: pa.Array) -> np.ndarray:
    """For each text: 1 if VADER must find it negative, 0 if it cannot, and -1 if only VADER can tell."""
    # Python sees to the few texts with entities, emoji or unusual spaces, as VADER would.
    unusual = pc.match_substring_regex(texts, r"[^\t\n\r -%'-~]")
    emojis = _emoji_table()
    spelt = [" ".join(clean(text).translate(emojis).split()) for text in texts.filter(unusual).to_pylist()]
    texts = pc.replace_with_mask(texts, unusual, pa.array(spelt, texts.type))
    lists = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(texts))
    tokens = lists.flatten().dictionary_encode()
    words = _describe(tokens.dictionary)
    marks = [pc.count_substring(texts, mark).to_numpy() for mark in "!?"]
    emphasis = np.minimum(marks[0], 4) * 0.292 + np.select([marks[1] > 3, marks[1] > 1], [0.96, marks[1] * 0.18])
    return _settle(lists.offsets.to_numpy(), tokens.indices.to_numpy(), words.valence, words.flags, emphasis)


@cache
def _emoji_table() -> dict[int, str]:
    return {ord(emoji): f" {words}" for emoji, words in analyzer().emojis.items() if len(emoji) == 1}


@kernel
def _settle(
    offsets: np.ndarray, tokens: np.ndarray, valence: np.ndarray, flags: np.ndarray, emphasis: np.ndarray
) -> np.ndarray:
    verdicts, scaled = np.empty(len(offsets) - 1, np.int8), np.empty((_COMPARED, 2))
    for text in range(len(verdicts)):
        start, end = offsets[text], offsets[text + 1]
        but = -1
        for i in range(end - 1, start - 1, -1):
            but = i if flags[tokens[i]] & _BUT else but
        low, high, rated, clash, signs = 0.0, 0.0, 0, False, 0
        for i in range(start, end):
            if flags[tokens[i]] & (_RATED | _BOOSTS) != _RATED:
                continue
            least, most = _bounds(tokens, valence, flags, i, start, end)
            signs |= (least <= 0) | 2 * (most >= 0)
            if but >= 0:
                # VADER halves what precedes "but" and adds half to the rest. It finds each valence by its value,
                # so one that equals an earlier, scaled one throws it off.
                clash |= rated == _COMPARED
                for j in range(0 if clash else rated):
                    clash |= least <= scaled[j, 1] + 1e-9 and scaled[j, 0] <= most + 1e-9
                factor = 0.5 if i < but else 1.5
                least, most = least * factor, most * factor
                if not clash:
                    scaled[rated, 0], scaled[rated, 1] = least, most
            low, high, rated = low + least, high + most, rated + 1
        if clash:
            low, high = -_ANY if signs & 1 else 0.0, _ANY
        edge = min(_THRESHOLD + emphasis[text], 0.0)
        verdicts[text] = 1 if high < edge - 1e-3 else 0 if low > edge + 1e-3 or not signs & 1 else -1
    return verdicts


@kernel
def _bounds(
    tokens: np.ndarray, valence: np.ndarray, flags: np.ndarray, i: int, start: int, end: int
) -> tuple[float, float]:
    """The least and the most that the rated word at `i` can add, before any "but"."""
    before, near, negations, slack = 0, 0, 0, 0.0
    for j in range(max(start, i - 3), min(end, i + 3)):
        other = flags[tokens[j]]
        near |= other
        if j < i:
            before |= other
            negations += other & (_NEGATES | _RATED) == _NEGATES
            slack += (other & _BOOSTS != 0) * (0.293 + 0.733 * (other & _CAPITALS != 0))
    value = valence[tokens[i]]
    least = abs(value) * 0.74**negations - slack
    most = (abs(value) + 0.733 * (flags[tokens[i]] & _CAPITALS != 0)) * 0.74**negations + slack
    most *= 1.25 if before & _STRESSES else 1
    if near & _UNRULY or least <= 0 or (negations and before & (_BOOSTS | _STRESSES)):
        return -_ANY, _ANY
    return (-most, -least) if (value < 0) == (negations % 2 == 0) else (least, most)
