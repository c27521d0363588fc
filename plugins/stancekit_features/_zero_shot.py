"""Classes without labels: each class's hypothesis competes for a post."""

import zlib
from collections.abc import Callable, Sequence

import numpy as np

import stancekit as sk

# Only a sample is read with every hypothesis. For the other posts, a ridge regression tells those scores from the one
# state that is read anyway, with a correlation of about 0.85.
_PENALTY = 300  # On standardised states.
_RANGE = (0.05, 0.95)  # The quantiles of a hypothesis's scores that become -1 and 1.
_SHARPNESS = 1.5  # So that a post at both ends of the range has a probability of 0.95.
_FEWEST = 20  # Posts from which a range can be told. With fewer, the model's usual one is taken.
_USUAL_RANGE = np.array([[-9.0], [3.0]])


def sample(texts: Sequence[str], preferred: np.ndarray, size: int) -> np.ndarray:
    """The rows to read with every hypothesis: random ones, of the mask `preferred` if it has enough."""
    rows = np.flatnonzero(preferred) if preferred.sum() >= _FEWEST else np.arange(len(texts))
    return rows[np.argsort([zlib.crc32(texts[row].encode()) for row in rows.tolist()], kind="stable")[:size]]


def logits(
    texts: Sequence[str],
    states: np.ndarray,
    hypotheses: Sequence[str | None],
    read: Callable[[list[str], str], np.ndarray],
    sample: np.ndarray,
) -> np.ndarray:
    """A column for each hypothesis. One that is None, as for NONE, has the middle of every range.

    The model believes some sentences whatever the post, so each is measured against its own range over the posts, as in
    batch calibration (Zhou et al. 2024).
    """
    stated = [column for column, hypothesis in enumerate(hypotheses) if hypothesis]
    known = np.column_stack([read([texts[row] for row in sample], str(hypotheses[column]))[:, 0] for column in stated])
    scores = _regressed(states, sample, known)
    low, high = np.quantile(known, _RANGE, axis=0) if len(sample) >= _FEWEST else _USUAL_RANGE
    result = np.zeros((len(texts), len(hypotheses)))
    result[:, stated] = _SHARPNESS * (2 * scores - low - high) / np.maximum(high - low, 1e-6)
    return result


def _regressed(states: np.ndarray, sample: np.ndarray, known: np.ndarray) -> np.ndarray:
    x = (states - states[sample].mean(0)) / (states[sample].std(0) + 1e-6)
    dual = np.linalg.solve(x[sample] @ x[sample].T + _PENALTY * np.eye(len(sample)), known - known.mean(0))
    scores = x @ (x[sample].T @ dual).astype(np.float32) + known.mean(0)
    scores[sample] = known
    return scores


def hypothesis(target: sk.Target, name: str, templates: dict[str, str]) -> str | None:
    """A class's sentence: the codebook's, the usual one, or one made from its name."""
    standard = sk.meaning(name)
    if standard in ("NONE", "IRRELEVANT"):  # An entailment model cannot tell that a text takes no side.
        return None
    template = templates.get(standard or "", f"On {{target}}, this text is {name.replace('_', ' ')}.")
    return target.meanings.get(name) or template.replace("{target}", target.name)
