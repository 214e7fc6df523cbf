import html
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from PIL import Image
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import lrrlab


def test_the_main_job(sample):
    result = lrrlab.run("faces", sample / "faces", outlier_label="outlier", save_model=True, k=None)
    assert result.metrics["k"] == 8 and result.metrics["accuracy"] > 0.95
    assert result.folder.parent == Path.cwd() / "runs" and result.summary in repr(result)
    pd.testing.assert_frame_equal(result.table, pd.read_csv(result.folder / "results.csv"), check_dtype=False)
    page = re.search('srcdoc="([^"]*)"', result._repr_html_())[1]
    assert html.unescape(page).endswith((result.folder / "report.html").read_text(encoding="utf-8"))
    assert lrrlab.run("apply", sample / "faces/outlier", model=result.folder).table["outlier"].mean() > 0.9


def test_arrays_have_a_sample_a_row(subspaces):
    X, y = subspaces
    for data in [X, np.asfortranarray(X, dtype="f4"), X.tolist(), X.astype(object), scipy.sparse.csr_matrix(X)]:
        assert lrrlab.run("cluster", data, labels=y.tolist()).metrics["accuracy"] > 0.98
    assert len(lrrlab.run("outliers", X[:36]).table) == 36
    assert lrrlab.run("outliers", X, lam=0.3).metrics["lambda"] == 0.3
    assert lrrlab.run("outliers", X, lambda_=np.float32(0.25), strict=np.True_).metrics["lambda"] == 0.25


def test_labels_may_be_text_or_missing(subspaces):
    X, y = subspaces
    names = pd.Series(["=a", "b", None], dtype="string")[y]
    table = lrrlab.run("cluster", X, labels=names).table
    assert table["label"].fillna("").tolist() == names.fillna("").tolist()


def test_a_frame_keeps_its_names(subspaces):
    X, y = subspaces
    frame = pd.DataFrame(X, index=[f"{i:04}" for i in range(240)]).assign(year=2000 + np.arange(240) % 23, species=y)
    with pytest.raises(lrrlab.UsageError, match=r'^input.csv: column \d+ \("year"\) would outweigh'):
        lrrlab.run("cluster", frame)
    fit = lrrlab.run("cluster", frame, drop=["year"], save_model=True)
    assert fit.metrics["accuracy"] > 0.98 and fit.table["sample"].tolist() == frame.index.tolist()
    again = lrrlab.run("apply", frame[frame.columns[::-1]], model=fit.folder)
    assert adjusted_rand_score(fit.table["cluster"], again.table["cluster"]) > 0.95
    for columns in [None, pd.MultiIndex.from_product([["a", "b"], range(18)])]:
        assert lrrlab.run("outliers", pd.DataFrame(X, columns=columns)).summary.startswith("240 samples × 36 features")
    assert not lrrlab.run("outliers", pd.DataFrame(X[:9]), good=X).table["outlier"].any()


def test_known_samples_take_their_names(subspaces):
    X, y = subspaces
    names = np.array([f"00{label}" for label in y])
    for data in [X, X.reshape(-1, 6, 6)]:
        result = lrrlab.run("recognize", data[1::2], known=data[::2], known_labels=names[::2])
        assert np.mean(result.table["predicted"] == names[1::2]) > 0.9
    with pytest.raises(lrrlab.Error, match="the known samples have no names"):
        lrrlab.run("recognize", X[1::2], known=X[::2], labels=y[1::2])


ECHO = """
local lab = require("lrrlab")
local X = lab.features.extract(lab.images.load(...), "pixels:size=5,color=true")
lab.matrix.write("X.npy", X)
"""


@pytest.mark.parametrize("kind, top", [("u1", 255), (">u2", 65535), ("f8", 1), ("i8", 1), ("?", 1)])
@pytest.mark.parametrize("shape", [(4, 5, 5), (4, 5, 5, 3)])
def test_pictures_arrive_as_they_are(kind, top, shape):
    Path("echo.lua").write_text(ECHO)
    pictures = np.random.default_rng(0).integers(0, top + 1, size=shape).astype(kind)
    columns = np.load(lrrlab.run("echo.lua", pictures).folder / "X.npy")
    planes = np.broadcast_to(pictures.reshape(4, 25, -1).transpose(0, 2, 1), (4, 3, 25))
    np.testing.assert_allclose(columns.T, planes.reshape(4, -1) / top, atol=1e-6)


def echo(pictures):
    Path("echo.lua").write_text(ECHO)
    return np.load(lrrlab.run("echo.lua", pictures).folder / "X.npy")


@pytest.mark.parametrize("mode, name", [(mode, "a.png") for mode in ("RGBA", "LA", "P", "1")] + [("CMYK", "a.tif")])
def test_a_pillow_image_is_the_picture_on_disk(mode, name):
    rgba = np.random.default_rng(0).integers(0, 256, size=(5, 5, 4), dtype="u1")
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(rgba).convert(mode).save(name, exif=exif)
    with Image.open(name) as opened:
        np.testing.assert_allclose(echo(opened), echo(name), atol=1 / 255)


def test_a_fourth_channel_is_opacity_or_refused():
    rgba = np.random.default_rng(0).integers(0, 256, size=(5, 5, 4), dtype="u1")
    Image.fromarray(rgba).save("a.png")
    np.testing.assert_allclose(echo([rgba]), echo("a.png"), atol=1e-6)
    with pytest.raises(ValueError, match="may be opacity"):
        echo([rgba / 255])
    rgba[..., 3] = 255
    np.testing.assert_allclose(echo([rgba / 255]), echo([rgba[..., :3]]), atol=1e-6)


def test_channels_first_are_refused():
    for channels in [1, 2, 3, 5, 31]:
        with pytest.raises(ValueError, match="channels last"):
            echo(np.zeros((2, channels, 64, 80)))
    assert echo(np.zeros((2, 20, 24, 100))).shape == (75, 2)


def test_the_table_has_the_index_of_a_frame(subspaces):
    X, y = subspaces
    frame = pd.DataFrame(X).sample(frac=1, random_state=0)
    frame["found"] = lrrlab.run("cluster", frame).table["cluster"]
    assert adjusted_rand_score(y[frame.index], frame["found"]) > 0.95
    for index in [frame.index // 2, pd.MultiIndex.from_arrays([frame.index, y])]:
        assert lrrlab.run("outliers", pd.DataFrame(X, index=index)).table.index.equals(index)


def test_pandas_and_numpy_stand_for_lists(sample, subspaces):
    Path("faces").symlink_to(sample / "faces")
    paths = sorted(Path("faces").glob("person[12]/*.png"))
    frame = pd.DataFrame({"file": paths, "who": [path.parent.name for path in paths]}).sample(frac=1, random_state=0)
    for listing in [frame, frame.astype(str), frame["file"]]:
        table = lrrlab.run("cluster", listing, k=2, features="pixels").table
        assert table["sample"].equals(frame["file"].map(lambda path: path.relative_to("faces").as_posix()))
    assert lrrlab.run("cluster", frame, k=2, features="pixels").metrics["accuracy"] > 0.9
    compared = lrrlab.run("compare", subspaces[0], labels=subspaces[1], methods=np.array(["linear", "pca"]), seeds=1)
    assert compared.table["method"].tolist() == ["linear", "pca"]
    assert "good: 60 samples" in lrrlab.run("outliers", paths[:3], good=["faces/person3", "faces/person4"]).summary


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_list_takes_a_latin1_file_name(sample):
    path = Path(os.fsdecode(b"caf\xe9.png"))
    path.write_bytes((sample / "faces/person1/01.png").read_bytes())
    table = lrrlab.run("segment", [path], k=2).table
    assert table["sample"][0].endswith("caf%E9.png") and table["regions"][0] == 2


def test_the_text_none_is_a_label_and_the_value_is_not():
    table = lrrlab.run("recognize", np.eye(4), known=np.eye(4), known_labels=["None", "mild", None, np.nan]).table
    assert table["predicted"][0] == "None" and set(table["predicted"]) == {"None", "mild"}


def test_pictures_take_labels_and_embeddings_in_order(sample, subspaces):
    X, y = subspaces
    paths = sorted(sample.glob("faces/person*/*.png"), reverse=True)
    listed = lrrlab.run("cluster", paths, features=X, labels=y)
    assert listed.metrics["accuracy"] > 0.98
    assert [sample / "faces" / name for name in listed.table["sample"]] == paths
    named = pd.DataFrame(X, index=[str(path.relative_to(sample / "faces")) for path in paths])
    joined = lrrlab.run("cluster", sample / "faces/person*", features=named)
    assert adjusted_rand_score(y[::-1], joined.table["cluster"]) > 0.95
    stack = lrrlab.run("cluster", X.reshape(-1, 6, 6), features="pixels:size=6", normalize="unit", labels=y)
    assert stack.metrics["accuracy"] > 0.98
    with pytest.raises(ValueError, match="channels last"):
        lrrlab.run("cluster", np.zeros((4, 3, 8, 8)))
    with pytest.raises(ValueError, match="put it in a list"):
        lrrlab.run("saliency", np.zeros((8, 8, 3)))
    assert len(lrrlab.run("outliers", iter(paths[:40])).table) == 40


def test_compare_takes_several_inputs(sample):
    result = lrrlab.run("compare", sample / "digits.csv", sample / "subspaces.mat", methods=["linear", "pca"], seeds=1)
    assert result.table["input"].tolist() == ["digits.csv"] * 2 + ["subspaces.mat"] * 2
    clustered = lrrlab.run("cluster", sample / "digits.csv", method="linear", k=10).table
    truth, groups = clustered["label"], clustered["cluster"]
    assert result.metrics["digits.csv/linear/ari"] == pytest.approx(adjusted_rand_score(truth, groups))
    assert result.metrics["digits.csv/linear/nmi"] == pytest.approx(normalized_mutual_info_score(truth, groups))


def test_names_may_start_with_a_dash(subspaces):
    np.savetxt("-x y.csv", subspaces[0], delimiter=",")
    assert lrrlab.run("cluster", "-x y.csv", out=Path("--é")).folder == Path.cwd() / "--é"
    Path("-s.lua").write_text("return { summary = ... }")
    assert lrrlab.run("-s.lua", "--help").summary == "--help"


def test_errors_warnings_and_prints(capsys):
    Path("s.lua").write_text('io.write("é") lab.warn("careful") assert(... == "good", "no good")')
    with pytest.warns(lrrlab.RunWarning, match="^careful$") as caught:
        assert lrrlab.run("s.lua", "good").table is None
    assert capsys.readouterr() == ("é", "") and caught[0].filename == __file__
    with pytest.warns(lrrlab.RunWarning), pytest.raises(lrrlab.Error, match="^s.lua:1: no good$"):
        lrrlab.run("s.lua", "bad")
    with pytest.raises(lrrlab.UsageError, match='did you mean "faces"'):
        lrrlab.run("facse", ".")
    with pytest.raises(lrrlab.Error, match="NaN"):
        lrrlab.run("cluster", np.ma.masked_equal(np.eye(4, dtype=int), 1))


def test_without_pandas_the_table_is_a_record_array(monkeypatch):
    Path("s.lua").write_text('return lab.table({"a", "b", "c"}, { {"007", 1/0, true}, {nil, nil, false} })')
    monkeypatch.setitem(sys.modules, "pandas", None)
    table = lrrlab.run("s.lua").table
    assert table["a"].tolist() == ["007", None] and table["c"].dtype == bool
    np.testing.assert_equal(table["b"], [np.inf, np.nan])


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("send", ["kill", "killpg"])
def test_ctrl_c_stops_the_run(send):
    Path("s.lua").write_text('io.open("started", "w"):close() while true do end')
    # A job in the background inherits an ignored SIGINT.
    code = "import lrrlab, signal; signal.signal(2, signal.default_int_handler); lrrlab.run('s.lua', [[1, 2]])"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, start_new_session=True) as python:
        while python.poll() is None and not any("started" in files for _, _, files in os.walk(".")):
            time.sleep(0.02)
        getattr(os, send)(python.pid, signal.SIGINT)
        assert b"KeyboardInterrupt" in python.communicate(timeout=60)[1]
    with pytest.raises(ProcessLookupError):
        os.killpg(python.pid, 0)
    assert os.listdir() == ["s.lua"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_sigterm_stops_the_run_and_removes_its_input():
    Path("s.lua").write_text('io.open("started", "w"):close() while true do end')
    code = "import lrrlab; lrrlab.run('s.lua', [[1, 2]])"
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True) as python:
        while python.poll() is None and not any("started" in files for _, _, files in os.walk(".")):
            time.sleep(0.02)
        python.terminate()
        assert python.wait(timeout=60) == -signal.SIGTERM
    with pytest.raises(ProcessLookupError):
        os.killpg(python.pid, 0)
    assert os.listdir() == ["s.lua"] and not os.listdir(os.environ["TMPDIR"])


def test_the_command_imports_no_library():
    command = [sys.executable, "-X", "importtime", "-m", "lrrlab", "run", "facse"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 2 and "did you mean" in ended.stderr and "numpy" not in ended.stderr


def test_the_manual_runs(sample):
    Path("sample").symlink_to(sample)
    page = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    blocks = re.findall("```python\n(.*?)```", page, re.S)
    assert blocks
    exec("\n".join(blocks), {})
