"""From a chat completion to the classes' probabilities."""

import re
from enum import IntEnum
from string import ascii_uppercase as LETTERS
from typing import NamedTuple

import msgspec
import numpy as np

import stancekit as sk

# The share of probability that is spread over all classes, so that none is ever ruled out.
_DOUBT_OF_SCORES = 0.01
_DOUBT_OF_A_BARE_CHOICE = 0.2
_LEAST_MASS = 0.2  # With less probability on all letters together, the model was not choosing among them.
_THINKING = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
_LEAD_IN = re.compile(r"\W*(?:(?:the )?(?:correct )?(?:answer|class|stance)(?: is\b|\W*:)\W*)?", re.IGNORECASE)
_WORD_ALONE = r"(?= *(?:$|\n|[.:)\]*\"`]|[-(]\s*\w\w))"  # Not the "A" of "A post", the "I" of "I'm", or "A, B".


class Outcome(IntEnum):
    SCORED = 0  # By log-probabilities.
    CHOSEN = 1  # By the answer's text alone.
    REFUSED = 2
    UNUSABLE = 3


class Answer(NamedTuple):
    outcome: Outcome
    probabilities: np.ndarray

    @property
    def is_usable(self) -> bool:
        return self.outcome in (Outcome.SCORED, Outcome.CHOSEN)


class _Token(msgspec.Struct):
    token: str = ""
    logprob: float | None = None
    top_logprobs: list[_Token] | None = None


class _Logprobs(msgspec.Struct):
    content: list[_Token] | None = None


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class Choice(msgspec.Struct):
    """The parts of a completion that are read."""

    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


def answer_of(choice: Choice | None, classes: tuple[str, ...]) -> Answer:
    """`choice` is None where the server rejected the post."""
    if choice is None or choice.message.refusal or choice.finish_reason == "content_filter":
        return Answer(Outcome.REFUSED, np.zeros(len(classes)))
    chosen = _chosen(choice.message.content or "", classes)
    tokens = _after_thinking((choice.logprobs and choice.logprobs.content) or [])
    mass = _mass_of_letters(_deciding_token(tokens, chosen), len(classes))
    if mass.sum() >= _LEAST_MASS:
        return Answer(Outcome.SCORED, _smoothed(mass / mass.sum(), _DOUBT_OF_SCORES))
    if chosen is None:
        return Answer(Outcome.UNUSABLE, np.zeros(len(classes)))
    return Answer(Outcome.CHOSEN, _smoothed(np.eye(len(classes))[chosen], _DOUBT_OF_A_BARE_CHOICE))


def nothing_usable(posts: int) -> sk.StancekitError:
    return sk.StancekitError(
        f"llm got no usable answer for any of {posts:,} posts: the model refused, or named no class. Choose a model "
        "that follows instructions. If it thinks before it answers, --set llm.answer_tokens=2000."
    )


def _chosen(text: str, classes: tuple[str, ...]) -> int | None:
    """The class whose letter or name the answer opens with."""
    text = _THINKING.sub("", text).strip()
    names = [name.casefold() for name in classes]
    if text not in set(LETTERS) and text.casefold() in names:  # As it stands, for names such as "-1" and "1".
        return names.index(text.casefold())
    text = _LEAD_IN.sub("", text, count=1)
    for spellings in (LETTERS[: len(classes)], classes):
        for position, spelling in enumerate(spellings):
            if re.match(re.escape(spelling) + _WORD_ALONE, text, re.IGNORECASE):
                return position
    return None


def _after_thinking(tokens: list[_Token]) -> list[_Token]:
    return tokens[max((at + 1 for at, token in enumerate(tokens) if "</think>" in token.token), default=0) :]


def _deciding_token(tokens: list[_Token], chosen: int | None) -> _Token:
    """The chosen letter. A model that began a sentence instead still weighed the letters at its first token."""
    if chosen is not None:
        return next((token for token in tokens if _bare(token) == LETTERS[chosen]), _Token())
    return tokens[0] if tokens and len(_bare(tokens[0])) > 1 else _Token()  # A lone "A" or "I" was a word here.


def _mass_of_letters(token: _Token, classes: int) -> np.ndarray:
    """The probability of each class's letter in a token's place. Spellings such as "A" and " A" add up."""
    mass = dict.fromkeys(LETTERS[:classes], 0.0)
    for rival in token.top_logprobs or []:
        if _bare(rival) in mass and rival.logprob is not None:
            mass[_bare(rival)] += np.exp(min(rival.logprob, 0))
    return np.array(list(mass.values()))


def _bare(token: _Token) -> str:
    return re.sub(r"[\W_Ġ]", "", token.token)  # Some servers show a space as the tokenizer's "Ġ".


def _smoothed(probabilities: np.ndarray, doubt: float) -> np.ndarray:
    return (1 - doubt) * probabilities + doubt / len(probabilities)
