"""The part of a long text that speaks of a target."""

import re
from bisect import bisect_left

_CHARACTERS_PER_TOKEN = 4  # In English.
_SENTENCE_START = re.compile(r"(?<=[.!?\n])\s+|(?<=[\u3002\uff01\uff1f])")
_STEM = 5  # Letters, so that "abortion" finds "aborted".
_COMMON = frozenset(["the", "and", "for", "with", "from", "that", "this", "about", "against"])


def stems(target: str) -> list[str]:
    """The starts of the words by which a text may name a target, in lower case."""
    words = [word for word in re.findall(r"\w+", target.lower()) if word not in _COMMON]
    return [word[:_STEM] for word in words if len(word) > 2] or words


def passage(text: str, target: str, tokens: int) -> str:
    """A text from the sentence where `tokens` tokens hold the most words of `target`. With no gain, from its start."""
    size = _CHARACTERS_PER_TOKEN * tokens
    if len(text) <= size:
        return text
    pattern = "|".join(rf"\b{stem}" if stem.isascii() else stem for stem in stems(target))
    mentions = [found.start() for found in re.finditer(pattern, text, re.IGNORECASE)] if pattern else []
    starts = [0, *(found.end() for found in _SENTENCE_START.finditer(text))]
    starts += [max(mention - size // 2, 0) for mention in mentions]  # For a sentence that is itself too long.
    start = max(starts, key=lambda at: bisect_left(mentions, at + size - _STEM) - bisect_left(mentions, at))
    return text[start:]
