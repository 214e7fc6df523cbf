"""Turns Python values into the command's arguments, and data into files that it reads."""

import csv
import os
import re
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A list given for one of these is data. Any other becomes text with commas.
_DATA_PARAMETERS = {"good", "known", "known-labels", "labels", "scores"}


def flag_name(keyword: str) -> str:
    """Spells a keyword as the command does. `lam` and `lambda_` stand for lambda."""
    return "lambda" if keyword == "lam" else keyword.rstrip("_").replace("_", "-")


def arguments(inputs: Sequence[Any], params: Mapping[str, Any], folder: Path) -> list[str]:
    """Returns the flags and inputs of a run, and writes their data into `folder`."""
    given = {flag_name(keyword): _listed(value) for keyword, value in params.items() if value is not None}
    paths = []
    for number, data in enumerate(map(_listed, inputs), 1):
        # The labels of pictures join by path, so they go into the pictures' list.
        labels = given.pop("labels") if _are_pictures(data) and np.ndim(given.get("labels", "")) else None
        paths.append(_path(data, folder / ("input" if len(inputs) == 1 else f"input{number}"), labels))
    if _are_pictures(given.get("known")) and np.ndim(given.get("known-labels", "")):
        given["known"] = _path(given["known"], folder / "known", given.pop("known-labels"))
    flags = []
    for name, value in given.items():
        if name == "good" and _are_pictures(value) and all(_is_path(item) and os.path.isdir(item) for item in value):
            flags += [f"--good={os.fsdecode(item)}" for item in value]
        elif name not in _DATA_PARAMETERS and _are_words(value):
            flags += [f"--{name}={item}" for item in (value if name == "grid" else [",".join(map(str, value))])]
        else:
            flags.append(f"--{name}={str(value) if np.isscalar(value) else _path(value, folder / name)}")
    return [*flags, "--", *paths]


def _listed(value: Any) -> Any:
    return [value] if _is_pillow(value) else list(value) if isinstance(value, Iterator) else value


def _are_words(value: Any) -> bool:
    is_sequence = isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) == 1
    return is_sequence and all(map(np.isscalar, value))


def _is_pillow(value: object) -> bool:
    return hasattr(value, "getexif")


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _is_frame(value: Any) -> bool:
    return hasattr(value, "to_csv") and value.ndim == 2


def _are_pictures(data: Any) -> bool:
    """Tells a sequence of pictures, or of their paths, from a matrix."""
    if isinstance(data, Mapping):
        raise TypeError("a dict is no input: give an array or a DataFrame")
    if _is_path(data) or _is_frame(data) or hasattr(data, "toarray") or not np.iterable(data):
        return False
    first = next(iter(data), 0)
    return _is_path(first) or _is_pillow(first) or (np.ndim(first) >= 2 and not isinstance(data, np.matrix))


def _path(data: Any, stem: Path, labels: Any = None) -> str:
    """Returns a path as it is, and writes anything else to a file."""
    if _is_path(data):
        return os.fsdecode(data)
    file = stem.with_suffix(".csv")
    if _is_frame(data) and stem.name != "features" and (listing := _listing(data)) is not None:
        listing.to_csv(file, index=False)
    elif _is_frame(data):
        # An index without a heading tells the reader that there is a header, and gives the names.
        data.set_axis(list(map(str, data.index))).set_axis(list(map(str, data.columns)), axis=1).to_csv(file)
    elif not stem.name.endswith("labels") and _are_pictures(data):
        _write_list(file, data, labels)
    else:
        file = stem.with_suffix(".npy")
        np.save(file, _labels(data) if stem.name.endswith("labels") else _numbers(data), allow_pickle=False)
    return str(file)


def _listing(frame: Any) -> Any:
    """Returns a frame that lists pictures with their paths made absolute, and None for a table of features."""
    few_features = 4
    if frame.select_dtypes("number").shape[1] <= few_features:
        for name, column in frame.items():
            if all(map(_is_path, column)) and any(map(os.path.isfile, column)):
                listing = frame.copy()
                listing[name] = [_absolute(path) for path in column]
                return listing
    return None


def _absolute(path: Any) -> str:
    # The program reads %E9 as a byte that is not UTF-8.
    return re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) % 256:X}", os.path.abspath(path))


def _numbers(data: Any) -> NDArray[Any]:
    if np.ma.is_masked(data):
        data = data.astype(float).filled(np.nan)
    array = np.asarray(data.toarray() if hasattr(data, "toarray") else data)
    return array.astype(float) if array.dtype in (object, np.longdouble) else array


def _labels(labels: Any) -> NDArray[Any]:
    array = np.asarray(labels)
    if array.dtype.kind in "iuf":
        return array
    missing = ("None", "nan", "<NA>")
    items = np.asarray(labels, dtype=object).flat
    return np.array(["" if not isinstance(label, str) and str(label) in missing else str(label) for label in items])


def _write_list(file: Path, pictures: Iterable[Any], labels: Any) -> None:
    paths = []
    for number, picture in enumerate(pictures, 1):
        stem = file.with_name(f"{file.stem}-{number}")
        paths.append(_absolute(picture) if _is_path(picture) else _write_picture(stem, picture).name)
    columns = [["path", *paths]]
    if labels is not None:
        if len(labels) != len(paths):
            raise ValueError(f"there are {len(labels)} labels for {len(paths)} pictures: give one for each")
        columns.append(["label", *_labels(labels).tolist()])
    with file.open("w", encoding="utf-8", newline="") as opened:
        csv.writer(opened, quoting=csv.QUOTE_ALL).writerows(zip(*columns, strict=True))


def _write_picture(stem: Path, picture: Any) -> Path:
    if _is_pillow(picture):
        from PIL import ImageOps

        picture = ImageOps.exif_transpose(picture)
        if picture.mode in ("PA", "RGBa", "RGBX", "CMYK", "YCbCr", "HSV", "LAB"):
            picture = picture.convert("RGBA" if picture.mode in ("PA", "RGBa") else "RGB")
        if picture.mode in ("1", "L", "LA", "P", "RGB", "RGBA"):
            picture.save(stem.with_suffix(".png"), compress_level=1)
            return stem.with_suffix(".png")
    _write_tiff(stem.with_suffix(".tif"), _channels_last(_numbers(picture)))
    return stem.with_suffix(".tif")


def _channels_last(picture: NDArray[Any]) -> NDArray[Any]:
    """Returns height × width × channels, and refuses an array that may mean something else."""
    if picture.ndim == 2 and picture.shape[1] in (3, 4) and len(picture) > 4:
        raise ValueError("the array looks like one colour picture: put it in a list")
    picture = np.atleast_3d(picture)
    first, middle, last = picture.shape[:3]
    if picture.ndim > 3 or last > 4 and (first in (1, 3) or first < min(middle, last) and first <= max(16, middle / 2)):
        raise ValueError(f"a picture has the shape {picture.shape}: give height × width, with any channels last")
    if last == 4 and picture.dtype != np.uint8:
        if (picture[..., 3] == (np.iinfo(picture.dtype).max if picture.dtype.kind == "u" else 1)).all():
            return picture[..., :3]
        if picture.dtype.kind == "f" and 0 <= picture.min() and picture.max() <= 1:
            raise ValueError("the fourth channel may be opacity: give uint8 if it is, or uint16 if it is a measurement")
    return picture


def _write_tiff(file: Path, picture: NDArray[Any]) -> None:
    """Writes an uncompressed TIFF 6.0 of one strip. Types other than uint8 and uint16 become float32."""
    height, width, channels = picture.shape
    whole = picture.dtype.kind == "u" and picture.itemsize <= 2
    pixels = picture.astype(f"<u{picture.itemsize}" if whole else "<f4", casting="same_kind")
    tags = {
        256: width,
        257: height,
        258: 8 * pixels.itemsize,  # BitsPerSample
        262: 2 if channels in (3, 4) else 1,  # RGB, or grey
        273: 8,  # StripOffsets
        277: channels,
        279: pixels.nbytes,  # StripByteCounts
        338: 2 if channels == 4 and pixels.itemsize == 1 else 0,  # ExtraSamples: opacity, or channels
        339: 1 if whole else 3,  # SampleFormat
    }
    directory = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    strip = pixels.tobytes() + bytes(pixels.nbytes % 2)
    file.write_bytes(
        b"II*\0" + struct.pack("<I", 8 + len(strip)) + strip + struct.pack("<H", len(tags)) + directory + bytes(4)
    )
