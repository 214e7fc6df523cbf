"""Times folders of JPEGs becoming 20 × 20 grey features, in lrrlab and in Pillow.

    python internal/bench/pictures/compare.py ./lrrlab WORK_FOLDER [FOLDER_OF_YOUR_OWN]...

The first run fills WORK_FOLDER with pictures. Times are CPU seconds. lrrlab is timed
as a whole command, which also hashes the files and makes thumbnails. Pillow is timed
without its start-up, both as it is usually called and with draft(), which decodes at
a reduced size; it is asked for the same 60 pixels as lrrlab keeps.
"""

import os
import pathlib
import subprocess
import sys
import tempfile

import numpy as np
from PIL import Image

HERE = pathlib.Path(__file__).parent
PHOTOS = HERE.parent.parent / "dataset" / "sample" / "photos"


def fill(folder, count, size, quality):
    """Saves pieces of photographs, with a sensor's noise to give files a real size."""
    if folder.exists():
        return folder
    folder.mkdir(parents=True)
    rng = np.random.default_rng(1)
    photos = [Image.open(PHOTOS / f"{name}.jpg") for name in ("cat", "coffee", "rocket")]
    noise = Image.fromarray(rng.normal(128, 40, size[::-1]).clip(0, 255).astype("u1")).convert("RGB")
    for i in range(count):
        photo = photos[i % len(photos)]
        left, top = rng.integers(40, size=2)
        piece = photo.resize(size, Image.BILINEAR, (left, top, photo.width - 40 + left, photo.height - 40 + top))
        Image.blend(piece, noise, 0.12).save(folder / f"{i:04}.jpg", quality=quality)
    return folder


def pillow_column(path, draft):
    with Image.open(path) as image:
        if draft:
            image.draft("L", (60, 60))
        return np.asarray(image.convert("L").resize((20, 20), Image.BICUBIC)).ravel()


def best_of_three(job):
    seconds = []
    for _ in range(3):
        start = sum(os.times()[:4])
        result = job()
        seconds.append(sum(os.times()[:4]) - start)
    return min(seconds), result


def compare(lrrlab, folder):
    files = sorted(path for path in folder.rglob("*") if path.suffix in (".jpg", ".pgm", ".png", ".tif"))
    with tempfile.TemporaryDirectory() as out:
        command = [lrrlab, "run", HERE / "extract.lua", folder, "--out", out]
        ours, _ = best_of_three(lambda: subprocess.run(command, check=True, capture_output=True))
        features = 255 * np.load(f"{out}/X.npy").T
    plain, columns = best_of_three(lambda: [pillow_column(file, draft=False) for file in files])
    draft, _ = best_of_three(lambda: [pillow_column(file, draft=True) for file in files])
    errors = abs(features - columns)
    kilobytes = sum(path.stat().st_size for path in files) / len(files) / 1000
    print(
        f"{folder.name}: {len(files)} files of {kilobytes:.0f} kB: lrrlab {ours:.2f} s, Pillow {plain:.2f} s, "
        f"with draft {draft:.2f} s; grey levels from Pillow's: mean {errors.mean():.2f}, most {errors.max():.1f}"
    )


if __name__ == "__main__":
    lrrlab, work, *own = sys.argv[1:]
    folders = [pathlib.Path(folder) for folder in own] or [
        fill(pathlib.Path(work, "112x112"), 5000, (112, 112), 90),
        fill(pathlib.Path(work, "300x200"), 5000, (300, 200), 85),
        fill(pathlib.Path(work, "4000x3000"), 50, (4000, 3000), 92),
    ]
    for folder in folders:
        compare(lrrlab, folder)
