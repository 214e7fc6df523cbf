import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import lrrlab
from lrrlab import LRR, SubspaceClustering, SubspaceOutliers


@parametrize_with_checks([LRR(), SubspaceClustering(), SubspaceOutliers()])
@pytest.mark.filterwarnings("ignore::lrrlab.RunWarning")
def test_conventions(estimator, check):
    check(estimator)


def with_outliers(X, count):
    return np.vstack([X, np.random.default_rng(count).normal(size=(count, X.shape[1]))])


def test_lrr_gives_the_parts_of_its_objective(subspaces):
    X = with_outliers(subspaces[0], 10)
    fit = LRR(lam=0.1, tol=1e-8).fit(X)
    Z = fit.left_ * fit.singular_values_ @ fit.right_.T
    np.testing.assert_allclose(Z.T @ X + fit.error_, X, atol=1e-6)
    np.testing.assert_allclose(np.linalg.norm(fit.error_, axis=1), fit.scores_)
    assert fit.objective_ == pytest.approx(np.linalg.norm(Z, "nuc") + 0.1 * fit.scores_.sum())
    assert fit.gap_ <= 1e-8 and fit.lam_ == 0.1 and fit.n_iter_ > 0


def test_lrr_at_its_two_closed_forms():
    X = np.random.default_rng(0).normal(size=(20, 5))
    assert LRR(lam=1e4).fit(X).objective_ == pytest.approx(5, rel=1e-5)
    nothing = make_pipeline(PCA(), LRR(lam=1e-4)).fit(X - X.mean(0))[-1]
    assert nothing.left_.shape == (20, 0)
    assert nothing.objective_ == pytest.approx(1e-4 * np.linalg.norm(X - X.mean(0), axis=1).sum())


@pytest.mark.skipif("LRRLAB_DATA" not in os.environ, reason="LRRLAB_DATA is not set")
def test_lrr_on_yale_caltech():
    X = np.load(Path(os.environ["LRRLAB_DATA"], "matrices/yale-caltech-X.npy")).T
    assert round(LRR(lam=0.2).fit(X).objective_, 4) == 288.0777


def test_any_type_and_layout_gives_the_same_fit():
    X = np.random.default_rng(0).integers(0, 200, size=(12, 12))
    want = LRR(lam=0.002).fit(X.astype(float)).objective_
    forms = [X.astype(kind) for kind in ("u1", ">i2", "f2", "g", object)]
    for form in [*forms, X.tolist(), np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2], X.reshape(12, 3, 4)]:
        assert LRR(lam=0.002).fit(form).objective_ == want


def test_clustering_groups_new_samples_in_a_pipeline(subspaces):
    X, y = subspaces
    pipeline = make_pipeline(PCA(20), SubspaceClustering())
    fitted = pipeline.fit_predict(X[:180])
    assert pipeline[-1].n_clusters_ == 3 and set(fitted) == {0, 1, 2}
    assert adjusted_rand_score(y, np.concatenate([fitted, pipeline.predict(X[180:])])) > 0.95
    assert not os.listdir()


@pytest.mark.parametrize("novelty", [False, True])
def test_outliers_are_found_among_new_samples(subspaces, novelty):
    X, _ = subspaces
    detector = SubspaceOutliers(novelty=novelty)
    fitted = detector.fit_predict(X[:200] if novelty else with_outliers(X[:200], 5))
    assert (fitted[:200] == 1).mean() >= 0.97 and (fitted[200:] == -1).all()
    new = with_outliers(X[200:], 6)
    flags = detector.predict(new)
    assert (flags[:40] == 1).mean() >= 0.9 and (flags[40:] == -1).all()
    assert ((detector.decision_function(new) < 0) == (flags == -1)).all()


def test_a_large_column_is_a_feature(subspaces):
    X = np.column_stack([subspaces[0], 1e4 + np.arange(240)])
    with pytest.raises(lrrlab.UsageError, match="outweigh"):
        lrrlab.run("outliers", X)
    assert len(SubspaceOutliers().fit(X).predict(X)) == 240


def test_options_are_parameters(subspaces):
    X, y = subspaces
    estimator = clone(SubspaceClustering(3, method="ssc")).set_params(affinity="abs")
    assert "method ssc" in estimator.fit(X).summary_ and "affinity abs" in estimator.summary_
    search = GridSearchCV(estimator, {"method": ["pca:rank=1", "lrr"]}, scoring="adjusted_rand_score", cv=2).fit(X, y)
    assert search.best_params_ == {"method": "lrr"}
    with pytest.raises(ValueError, match="affinity"):
        SubspaceClustering(afinity="abs").fit(X)
    with pytest.raises(ValueError, match="^method lrr: lambda must be above 0"):
        LRR(lam=-1).fit(X)
    with pytest.warns(lrrlab.RunWarning, match="did not converge"):
        LRR(lam=0.1, max_iterations=2).fit(with_outliers(X, 10))


def test_options_are_attributes_and_typos_fail_at_once(subspaces):
    estimator = SubspaceClustering(3)
    estimator.method, estimator.remark = "sim", "not a parameter"
    assert clone(estimator).method == "sim" and "method sim" in estimator.fit(subspaces[0]).summary_
    assert LRR().set_params(max_iterations=2).max_iterations == 2
    for other in [estimator, LRR(), SubspaceOutliers()]:
        with pytest.raises(ValueError, match="Invalid parameter 'metod'"):
            other.set_params(metod="sim")


def test_no_clear_groups_is_a_warning():
    with pytest.warns(lrrlab.RunWarning) as caught:
        SubspaceClustering(4).fit(np.random.default_rng(0).normal(size=(200, 20)))
    assert str(caught[-1].message).startswith("no clear groups")


def test_settings_of_the_command_change_no_estimator(subspaces, monkeypatch):
    X, _ = subspaces
    want = SubspaceClustering().fit(X)
    Path("lrrlab.toml").write_text("k = 7\nout = 'elsewhere'\n")
    for name, value in {"CLUSTER_NORMALIZE": "none", "SAMPLES": "columns", "CONFIG": "lrrlab.toml"}.items():
        monkeypatch.setenv("LRRLAB_" + name, value)
    assert SubspaceClustering().fit(X).model_ == want.model_
    assert os.listdir() == ["lrrlab.toml"]


def test_a_pickle_needs_no_other_file(subspaces):
    X, _ = subspaces
    fitted = [SubspaceClustering().fit(X), SubspaceOutliers().fit(with_outliers(X, 5))]
    new = with_outliers(X[:20], 3)
    code = (
        "import pickle, sys; *fitted, X = pickle.load(sys.stdin.buffer); print([e.predict(X).tolist() for e in fitted])"
    )
    other = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps([*fitted, new]), cwd="..")
    assert other.decode().strip() == str([estimator.predict(new).tolist() for estimator in fitted])
