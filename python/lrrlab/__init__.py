"""Low-rank image analysis: run any recipe, or use the scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._estimators import LRR, SubspaceClustering, SubspaceOutliers
    from ._run import Error, Result, RunWarning, UsageError, run

__all__ = ["LRR", "Error", "Result", "RunWarning", "SubspaceClustering", "SubspaceOutliers", "UsageError", "run"]

if not TYPE_CHECKING:
    # Names load on first use, so that the command does not wait for NumPy, nor `run` for scikit-learn.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'lrrlab' has no attribute {name!r}")
        light = import_module("._run", __name__)
        return getattr(light if hasattr(light, name) else import_module("._estimators", __name__), name)

    def __dir__() -> list[str]:
        return __all__
