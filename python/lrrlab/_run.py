"""Runs the lrrlab program, and reads what it prints."""

import html
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .__main__ import PROGRAM
from ._arguments import arguments


class Error(RuntimeError):
    """A run failed. The message is the command's."""


class UsageError(Error, ValueError):
    """A run was called wrongly, or its input is not valid."""


class RunWarning(UserWarning):
    """A warning of the command."""


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """A finished run. It prints as its summary, and a notebook shows its report."""

    table: Any
    """results.csv as a pandas DataFrame, or without pandas as a NumPy record array; None if there is none."""
    metrics: dict[str, float]
    folder: Path
    summary: str

    def __repr__(self) -> str:
        return f"{self.summary}\nresults are in {self.folder}".lstrip()

    def _repr_html_(self) -> str | None:
        report = self.folder / "report.html"
        if not report.exists():
            return None
        # Without the base, a link to a section would load the notebook into the frame.
        page = html.escape('<base href="about:srcdoc">' + report.read_text(encoding="utf-8"))
        style = "width: 100%; height: 40em; border: 0; resize: vertical"
        return f'<div><iframe sandbox="allow-scripts allow-downloads" style="{style}" srcdoc="{page}"></iframe></div>'


def run(recipe: str | os.PathLike[str], input: Any = None, *more_inputs: Any, **params: Any) -> Result:
    """Runs a recipe or a Lua script, as `lrrlab run` does.

    The input is a path; an array or DataFrame with a sample a row; or a sequence of pictures or of their paths.
    Keywords are the flags that `lrrlab run RECIPE --help` lists, with underscores for dashes and `lam` for lambda.
    One that names a file also takes its data, as in `labels=y` or `features=embeddings`.
    """
    printed = execute(recipe, [] if input is None else [input, *more_inputs], params)
    table: Any = None
    if columns := printed["table"]:
        try:
            import pandas

            table = pandas.DataFrame(columns)
            if isinstance(input, pandas.DataFrame | pandas.Series) and not more_inputs:
                table.index = _index(table, input.index, ranked=recipe == "similar")
        except ImportError:
            table = np.rec.fromarrays(list(columns.values()), [(name, cells.dtype) for name, cells in columns.items()])
    return Result(table, printed["metrics"], Path(printed["folder"]), "\n".join(printed["summary"]))


def _index(table: Any, index: Any, *, ranked: bool) -> Any:
    """Returns the input's index for each row, if the rows are the input's samples, or else the table's own."""
    if "sample" not in table or "picture" in table:
        return table.index
    if len(table) == len(index) and not ranked:
        return index
    places = {str(name): place for place, name in enumerate(index)}
    if len(places) == len(index) and all(name in places for name in table["sample"]):
        return index[[places[name] for name in table["sample"]]]
    return table.index


class _Terminated(BaseException):
    """Python got SIGTERM."""


@contextmanager
def scratch() -> Iterator[Path]:
    """Gives a temporary folder. If SIGTERM would end Python at once, it first stops the run and removes the folder."""

    def terminate(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        raise _Terminated

    in_main_thread = threading.current_thread() is threading.main_thread()
    guards = in_main_thread and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    try:
        if guards:
            signal.signal(signal.SIGTERM, terminate)
        with tempfile.TemporaryDirectory(prefix="lrrlab-") as folder:
            yield Path(folder)
    finally:
        if guards and signal.signal(signal.SIGTERM, signal.SIG_DFL) == signal.SIG_IGN:
            signal.raise_signal(signal.SIGTERM)


def execute(
    recipe: str | os.PathLike[str],
    inputs: Sequence[Any],
    params: Mapping[str, Any],
    environment: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """Returns what `lrrlab run --print-json` prints, with the table as arrays by name."""
    with scratch() as folder:
        script = os.fspath(recipe)
        command = [PROGRAM, "run", os.path.join(".", script) if script.startswith("-") else script, "--print-json"]
        command += arguments(inputs, params, folder)
        stems = [file.stem for file in folder.glob("*.npy")]
        if environment is None and any(stem.startswith(("input", "good", "known")) for stem in stems):
            # Unlike the flag, the variable is ignored by a recipe that has no such parameter.
            environment = os.environ | {"LRRLAB_SAMPLES": "rows"}
        status, stdout, stderr = _communicate(command, environment)

    said, _, cause = ("\n" + stderr.replace(f"{folder}{os.sep}", "")).partition("\nlrrlab: ")
    for line in filter(None, said.split("\n")):
        if line.startswith("warning: "):
            warnings.warn(line.removeprefix("warning: "), RunWarning, stacklevel=3)
        else:
            print(line, file=sys.stderr)
    if status != 0:
        print(stdout, end="")
        raise (UsageError if status == 2 else Error)(cause.strip() or f"lrrlab ended with status {status}")
    output, _, last_line = stdout.rstrip().rpartition("\n")
    print(output, end="")
    printed: dict[str, Any] = json.loads(last_line)
    printed["summary"] = [line.replace(f"{folder}{os.sep}", "") for line in printed["summary"]]
    printed["metrics"] = {name: float(value) for name, value in printed["metrics"].items()}
    printed["table"] = {column["name"]: _array(column["cells"]) for column in printed["table"]}
    return printed


def _communicate(command: Sequence[str], environment: Mapping[str, str] | None) -> tuple[int, str, str]:
    null, pipe = subprocess.DEVNULL, subprocess.PIPE
    with subprocess.Popen(
        command, env=environment, stdin=null, stdout=pipe, stderr=pipe, encoding="utf-8", errors="replace"
    ) as process:
        try:
            stdout, stderr = process.communicate()
        except BaseException:
            # Ctrl-C may have reached the program too, and a second signal would end it before it has cleaned up.
            try:
                process.communicate(timeout=0.5)
            except subprocess.TimeoutExpired:
                process.terminate()
                process.communicate()
            raise
    return process.returncode, stdout, stderr


def _array(cells: list[Any]) -> NDArray[Any]:
    """An empty cell is NaN among numbers, and None among anything else."""
    kinds = set(map(type, cells))
    if type(None) in kinds and kinds <= {type(None), int, float}:
        return np.array(cells, dtype=float)
    return np.array(cells, dtype=None if kinds <= {int, float} or kinds == {bool} else object)
