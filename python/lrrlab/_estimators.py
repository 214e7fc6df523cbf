"""scikit-learn estimators. Each call runs the program in a temporary folder."""

import os
import re
import subprocess
import warnings
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin, OutlierMixin
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from .__main__ import PROGRAM
from ._arguments import flag_name
from ._run import RunWarning, execute, scratch

if TYPE_CHECKING:
    from typing_extensions import Self

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Seed = int | np.random.RandomState | None

# The variables that cannot change a result.
_HARMLESS = ("LRRLAB_THREADS", "LRRLAB_PLUGINS")

# Every column is a feature, even if it looks like an ID.
_READING = {"samples": "rows", "keep": "all"}


@cache
def _option_names(*command: str) -> set[str]:
    """Returns the options that a command lists: each starts an indented line, after dashes if it is a flag."""
    listing = subprocess.check_output([PROGRAM, *command, "--config", os.devnull], encoding="utf-8")
    return set(re.findall(r"(?m)^(?: +--| {4})([a-z][a-z0-9-]*) ", listing))


def _run(recipe: str | Path, X: NDArray[Any], folder: Path, params: dict[str, Any]) -> dict[str, Any]:
    """Runs a recipe into folder/out, apart from the user's lrrlab.toml and LRRLAB_ variables."""
    (folder / "empty.toml").touch()
    environment = {key: value for key, value in os.environ.items() if key in _HARMLESS or not key.startswith("LRRLAB_")}
    return execute(recipe, [X], params | {"config": folder / "empty.toml", "out": folder / "out"}, environment)


class _Estimator(BaseEstimator):
    """Takes the program's own options as further parameters, so that they are listed only there."""

    _options: dict[str, Any]
    _listing: tuple[str, ...]
    """The command that lists the options."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(deep), **self._options}

    def set_params(self, **params: Any) -> "Self":
        options = {name: value for name, value in params.items() if self._is_option(name)}
        super().set_params(**{name: value for name, value in params.items() if name not in options})
        self._options = self._options | options
        return self

    def _is_option(self, name: str) -> bool:
        if name.startswith("_") or name.endswith("_") and name != "lambda_" or name in self._get_param_names():
            return False
        return flag_name(name) in _option_names(*self._listing)

    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: Any) -> None:
            if self._is_option(name):
                name, value = "_options", self._options | {name: value}
            super().__setattr__(name, value)

        def __getattr__(self, name: str) -> Any:
            if name in vars(self).get("_options", ()):
                return self._options[name]
            return super().__getattribute__(name)

    def _samples(self, X: Any, *, fitting: bool) -> NDArray[Any]:
        if not fitting:
            check_is_fitted(self)
        if isinstance(X, np.ndarray) and X.ndim > 2:
            X = X.reshape(len(X), -1)
        return np.asarray(validate_data(self, X, reset=fitting, ensure_min_samples=2 if fitting else 1))


class LRR(_Estimator):
    """Low-rank representation: min ‖Z‖* + lam ‖E‖₂,₁ subject to X = ZᵀX + E, with a sample a row.

    X is not rescaled. An unset `lam` is chosen from the data. `lrrlab list lrr` shows the options.

    After `fit`, Z is `left_ * singular_values_ @ right_.T`, E is `error_`, and `scores_` are the lengths of its rows.
    `objective_` is within the fraction `gap_` of the optimum, for the weight `lam_`, after `n_iter_` iterations.
    """

    _listing = ("list", "lrr")

    def __init__(self, lam: float | None = None, **options: Any) -> None:
        self.lam = lam
        self._options = options

    def fit(self, X: ArrayLike, y: object = None) -> "Self":
        """Solves the problem. `y` is ignored."""
        samples = self._samples(X, fitting=True)
        options = [f"{flag_name(name)}={value}" for name, value in self.get_params().items() if value is not None]
        with scratch() as folder:
            script = Path(__file__).with_name("lrr.lua")
            metrics = _run(script, samples.T, folder, {"method": "lrr:" + ",".join(options)})["metrics"]
            parts = {file.stem: np.load(file) for file in (folder / "out").glob("*.npy")}
        no_factor = np.empty((len(samples), 0))
        self.left_: Floats = parts.get("left", no_factor)
        self.right_: Floats = parts.get("right", no_factor)
        self.singular_values_: Floats = parts.get("values", no_factor).ravel()
        self.error_: Floats = parts["error"].T
        self.scores_: Floats = parts["scores"].ravel()
        self.lam_: float = metrics["lambda"]
        self.objective_: float = metrics["objective"]
        self.gap_: float = metrics["gap"]
        self.n_iter_ = int(metrics["iterations"])
        return self


class _Recipe(_Estimator):
    """Fits by a recipe, and judges new samples by the model that it saves."""

    lam: float | None
    random_state: Seed

    def _fit(self, recipe: str, X: NDArray[Any], **params: Any) -> dict[str, Any]:
        seed = self.random_state
        if seed is not None and not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        own = {name: value for name, value in {"lam": self.lam, "seed": seed, **params}.items() if value is not None}
        with scratch() as folder:
            printed = _run(recipe, X, folder, {**_READING, **self._options, **own, "save_model": True})
            self.model_ = (folder / "out" / "model.json").read_text(encoding="utf-8")
        self.summary_ = "\n".join(printed["summary"])
        if printed["metrics"].get("unclear"):
            warnings.warn(printed["summary"][0], RunWarning, stacklevel=3)
        return printed

    def _apply(self, X: ArrayLike) -> dict[str, NDArray[Any]]:
        samples = self._samples(X, fitting=False)
        with scratch() as folder:
            (folder / "model.json").write_text(self.model_, encoding="utf-8")
            params = {**_READING, "model": folder / "model.json", "drop": self._options.get("drop")}
            table: dict[str, NDArray[Any]] = _run("apply", samples, folder, params)["table"]
        return table


class SubspaceClustering(ClusterMixin, _Recipe):
    """Groups samples by the subspace that they lie near, as the recipe `cluster` does.

    An unset `n_clusters` or `lam` is chosen from the data. `lrrlab run cluster --help` shows the options.

    After `fit`, `labels_` count from 0, with -1 for a sample in no group, and `confidence_` is from 0 to 1.
    `n_clusters_` is the number of groups, `summary_` what the command prints, and `model_` its model.json.
    """

    _listing = ("run", "cluster", "--help")

    def __init__(
        self, n_clusters: int | None = None, *, lam: float | None = None, random_state: Seed = None, **options: Any
    ) -> None:
        self.n_clusters = n_clusters
        self.lam = lam
        self.random_state = random_state
        self._options = options

    def fit(self, X: ArrayLike, y: object = None) -> "Self":
        """Finds the groups. `y` is ignored."""
        printed = self._fit("cluster", self._samples(X, fitting=True), k=self.n_clusters)
        self.labels_: Integers = printed["table"]["cluster"] - 1
        self.confidence_: Floats = printed["table"]["confidence"].astype(float)
        self.n_clusters_ = int(printed["metrics"]["k"])
        return self

    def predict(self, X: ArrayLike) -> Integers:
        """Returns the group whose subspace is nearest to each new sample."""
        groups: Integers = self._apply(X)["cluster"] - 1
        return groups


class SubspaceOutliers(OutlierMixin, _Recipe):
    """Flags the samples that the others do not explain, as the recipe `outliers` does.

    With `novelty`, the samples of `fit` are known to be good, and the threshold holds a rate of `false_alarms`.
    An unset `lam` is chosen from the data. `lrrlab run outliers --help` shows the options.

    After `fit`, `labels_` are -1 for an outlier and 1 for the rest, and `scores_` are the larger the more of an
    outlier. `offset_` is minus the threshold, `summary_` what the command prints, and `model_` its model.json.
    """

    _listing = ("run", "outliers", "--help")

    def __init__(
        self, *, novelty: bool = False, lam: float | None = None, random_state: Seed = None, **options: Any
    ) -> None:
        self.novelty = novelty
        self.lam = lam
        self.random_state = random_state
        self._options = options

    def fit(self, X: ArrayLike, y: object = None) -> "Self":
        """Scores the samples and sets the threshold. `y` is ignored."""
        samples = self._samples(X, fitting=True)
        printed = self._fit("outliers", samples, good=samples if self.novelty else None)
        self.labels_: Integers = np.where(printed["table"]["outlier"], -1, 1)
        self.scores_: Floats = printed["table"]["score"].astype(float)
        self.offset_: float = -printed["metrics"]["threshold"]
        return self

    def fit_predict(self, X: ArrayLike, y: object = None) -> Integers:
        """Returns `labels_`."""
        return self.fit(X).labels_

    def score_samples(self, X: ArrayLike) -> Floats:
        """Returns minus the score of each new sample: the lower, the more of an outlier."""
        return -self._apply(X)["score"].astype(np.float64)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Returns `score_samples` less `offset_`, which is negative for an outlier."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> Integers:
        """Returns -1 for each new sample that is an outlier, and 1 for the rest."""
        return np.where(self._apply(X)["outlier"], -1, 1)
