"""Scores to probabilities: a weight per source of evidence, none negative, and a bias per class."""

import numpy as np

_BIAS_PRECISION = 0.5


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def fit_weights(
    evidence: np.ndarray, shares: np.ndarray, weights: np.ndarray, prior: float, precision: float, floor: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """The weights w and biases b under which softmax(evidence @ w + b) best gives `shares`.

    `evidence` has shape (rows, classes, sources). Each w has a normal prior and is at least `floor`.
    """
    rows, classes, sources = evidence.shape
    design = np.concatenate([evidence, np.broadcast_to(np.eye(classes), (rows, classes, classes))], 2)
    flat = design.reshape(rows * classes, sources + classes)
    centre = np.r_[np.full(sources, prior), np.zeros(classes)]
    stiffness = np.r_[np.full(sources, precision), np.full(classes, _BIAS_PRECISION)]
    lowest = np.r_[np.full(sources, floor), np.full(classes, -np.inf)]

    def judge(theta: np.ndarray) -> tuple[float, np.ndarray]:
        p = softmax((flat @ theta).reshape(rows, classes))
        return stiffness @ (theta - centre) ** 2 / 2 - weights @ (shares * np.log(p + 1e-300)).sum(1), p

    theta = centre
    loss, p = judge(theta)
    for _ in range(50):  # Newton's method on the parameters that are not held at their floor.
        gradient = flat.T @ (weights[:, None] * (p - shares)).ravel() + stiffness * (theta - centre)
        mean = np.einsum("rc,rcs->rs", p, design)
        curvature = (flat.T * (weights[:, None] * p).ravel()) @ flat - (mean.T * weights) @ mean + np.diag(stiffness)
        free, step = (theta > lowest) | (gradient < 0), np.zeros(len(theta))
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        for length in 0.5 ** np.arange(12):
            trial = np.maximum(theta - length * step, lowest)
            trial_loss, trial_p = judge(trial)
            if trial_loss <= loss:
                break
        gain, theta, loss, p = loss - trial_loss, trial, trial_loss, trial_p
        if gain < 1e-3:
            break
    return theta[:sources], theta[sources:]
