import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import stancekit as sk
from helpers import SMALL, cells, mean_f1, quick_options, with_column
from stancekit import fit_weights
from stancekit.protocol.crossfit import fold_tasks
from stancekit.protocol.pool import Pool
from stancekit.registry.groups import AUTO
from stancekit.scores.metrics import calibration_error
from stancekit_votes.stack import combine, learn


def member(rng, truth, signal, boldness=1.0, coverage=1.0):
    p = expit(boldness * (signal * (2 * truth - 1) + rng.normal(size=len(truth))))
    return sk.Prediction(np.column_stack([1 - p, p]), rng.random(len(truth)) < coverage)


def test_the_stack_ignores_bold_noise_copes_with_abstention_and_is_calibrated():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=6_000)
    members = [member(rng, truth, 0.5), member(rng, truth, 0, boldness=5), member(rng, truth, 2, coverage=0.5)]
    stack = learn([m[:1_000] for m in members], truth[:1_000], np.arange(1_000))
    answer = combine([m[1_000:] for m in members], stack)
    assert stack.weights[1] < 0.05
    assert (answer.argmax(1) == truth[1_000:]).mean() > 0.82
    assert calibration_error(truth[1_000:], answer) < 0.03


@pytest.mark.parametrize("shots", [10, 20, 100])
def test_five_useless_members_cost_a_good_one_little(shots):
    rng, losses = np.random.default_rng(0), []
    for _ in range(40):
        truth = rng.integers(2, size=shots + 500)
        members = [member(rng, truth, 1, 2), *(member(rng, truth, 0, 0.3) for _ in range(5))]
        stack = learn([m[:shots] for m in members], truth[:shots], np.arange(shots))
        answers = members[0].probabilities[shots:], combine([m[shots:] for m in members], stack)
        losses.append(np.subtract(*[(answer.argmax(1) == truth[shots:]).mean() for answer in answers]))
    assert np.mean(losses) < {10: 0.04, 20: 0.03, 100: 0.02}[shots]


def test_with_a_flat_prior_the_weights_are_logistic_regressions():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2_000, 2))
    truth = (rng.random(2_000) < expit(x @ [1.0, 0.5])).astype(int)
    weights, _ = fit_weights(np.stack([0 * x, x], 1), np.eye(2)[truth], np.ones(2_000), prior=0, precision=1e-9)
    assert weights == pytest.approx(LogisticRegression(alpha=0).fit(x, truth).coef_[0], abs=5e-3)


def test_calibration_error():
    assert calibration_error(np.array([0, 0, 0, 1]), np.array([[0.95, 0.05]] * 4)) == pytest.approx(0.2)


def test_a_folds_authors_leave_the_source_and_the_shots(demo):
    pool = Pool(demo.posts)
    [cell] = cells(pool, shots=100, source_posts=300)
    folds = fold_tasks(pool, cell, cell.train_rows[cell.shots]).values()
    assert sorted(np.concatenate([fold.query_rows for fold in folds])) == sorted(cell.train_rows[-100:])
    for fold in folds:
        assert not set(pool.authors[fold.train_rows]) & set(pool.authors[fold.query_rows])
        assert set(fold.train_rows) < set(cell.train_rows)


def test_auto_is_the_default_and_stacks_what_the_corpus_can_feed(demo, tiny_model, caplog, tmp_path):
    caplog.set_level("INFO")
    corpus = sk.load(posts=demo.posts.drop_columns("text"), interactions=demo.sql("FROM interactions"))
    run = sk.run(corpus, out=tmp_path, **SMALL)
    assert "auto leaves out nli, which needs posts with 'text'" in caplog.text
    assert "auto takes contacts" in caplog.text
    assert mean_f1(run, "auto") > 0.85
    members = run.info["groups"]["auto"]["members"]
    again = sk.vote(tmp_path, members, "stack").answers.features["+".join(members) + " (stack)"]
    assert (again.probabilities == run.answers.features["auto"].probabilities).all()


def test_at_zero_shots_with_no_source_only_entailment_answers(demo, tiny_model, tmp_path):
    sk.run(demo, pair=":Candidate Blue", shots=0, seeds=1, set=quick_options(AUTO, tiny_model), out=tmp_path)
    covering = {name for name, p in sk.open_run(tmp_path).answers.features.items() if p.covered.any()}
    assert covering == {"nli", "zero-shot", "auto", "commonest"}


def test_a_stack_needs_a_run_that_kept_folds(demo):
    with pytest.raises(sk.StancekitError, match="--vote stack"):
        sk.vote(sk.run(demo, features="contacts,ngrams", **SMALL), "contacts,ngrams", "stack")


def test_propagation_learns_that_ties_join_opponents(demo):
    import pyarrow as pa

    rng = np.random.default_rng(0)
    users = rng.integers(150, size=900)
    alters = rng.integers(75, size=900) * 2 + (users + 1) % 2
    corpus = sk.load(
        posts=demo.posts, replies=pa.table({"user": [f"u{u}" for u in users], "alter": [f"u{a}" for a in alters]})
    )
    camps = ["FAVOR" if int(user[1:]) % 2 else "AGAINST" for user in corpus.posts["user"].to_pylist()]
    assert mean_f1(sk.run(with_column(corpus, "stance", camps), features="propagation", **SMALL), "propagation") > 0.95
