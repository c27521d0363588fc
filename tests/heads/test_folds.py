import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from stancekit_heads import _folds
from stancekit_heads._ridge import Sample


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_each_folds_model_equals_that_of_scikit_learn(form, monkeypatch):
    monkeypatch.setattr(_folds, "_TOLERANCE", 1e-6)
    rng = np.random.default_rng(0)
    sample = Sample.of(np.arange(90), rng.integers(30, size=90) * 2, rng.integers(3, size=90), 3)
    x, more = (rng.random((90, width), np.float32) for width in (20, 2))
    models = _folds.FoldModels.fit([form(x), more], sample, 2.0)

    whole, folds = np.hstack([x, more]), np.unique(sample.authors, return_inverse=True)[1] % 3
    fits = [Ridge(2.0).fit(whole[rows], sample.response[rows], sample.weights[rows]) for rows in folds != np.c_[:3]]
    expected = np.stack([fit.predict(whole) for fit in fits])
    own, strangers = (models.scores([form(x), more], sample.authors + shift) for shift in (0, 1))
    np.testing.assert_allclose(own, expected[folds, np.arange(90)], atol=1e-4)
    np.testing.assert_allclose(strangers, expected.mean(0), atol=1e-4)
