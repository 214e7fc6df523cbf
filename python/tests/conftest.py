import subprocess
import sys
import tempfile

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def alone(tmp_path_factory, monkeypatch):
    """Gives a test an empty current folder and no settings, and checks that it leaves no temporary file."""
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.chdir(tmp_path_factory.mktemp("current"))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(scratch))
    yield
    assert not list(scratch.glob("lrrlab*"))


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "sample"
    subprocess.run([sys.executable, "-m", "lrrlab", "sample", folder], check=True, capture_output=True)
    return folder


@pytest.fixture
def subspaces():
    """240 shuffled samples near three subspaces of 3 in 36 dimensions, and their classes."""
    random = np.random.default_rng(1)
    y = random.permutation(np.repeat(np.arange(3), 80))
    X = np.einsum("nr,nrd->nd", random.normal(size=(240, 3)), random.normal(size=(3, 3, 36))[y])
    return X + 0.01 * random.normal(size=X.shape), y
