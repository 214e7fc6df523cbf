"""Compares blobs with scikit-image's watershed, and people with dlib's own pipeline, in CPU seconds on one thread.

    python compare.py LRRLAB blobs|people

Needs LRRLAB_DATA and scikit-image. For people it also needs dlib, and LRRLAB_CACHE with the models of `fetch faces`.
"""

import csv
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", LRRLAB_CACHE_SIZE="0")

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage import feature, filters, measure, segmentation

DATA, FIND = Path(os.environ["LRRLAB_DATA"]), str(Path(__file__).with_name("find.lua"))
Box = tuple[int, ...]  # left, top, width, height
MIDDLE = (75, 75, 100, 100)
Found = dict[str, list[tuple[Box, str]]]  # each picture's objects, with their groups


def lrrlab(*arguments: str | Path) -> tuple[Found, float]:
    found, before = defaultdict(list), resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as out:
        command = [sys.argv[1], "run", *arguments, "--threads", "1", "--out", out]
        subprocess.run(command, check=True, capture_output=True)
        for row in csv.DictReader(Path(out, "results.csv").read_text().splitlines()):
            if row["left"]:
                group = row["sample"] if row["cluster"] == "0" else row["cluster"]
                box = tuple(int(row[side]) for side in ("left", "top", "width", "height"))
                found[row["picture"]].append((box, group))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return found, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def overlap(a: Box, b: Box) -> float:
    across, down = (max(0, min(a[k] + a[k + 2], b[k] + b[k + 2]) - max(a[k], b[k])) for k in (0, 1))
    return across * down / (a[2] * a[3] + b[2] * b[3] - across * down)


def watershed(folder: Path) -> tuple[Found, float]:
    found, start = {}, time.process_time()
    for path in sorted(folder.iterdir()):
        gray = filters.gaussian(np.array(Image.open(path).convert("L")))
        mask = gray > filters.threshold_otsu(gray)
        mask = ndimage.binary_fill_holes(~mask if mask.mean() > 0.5 else mask)
        radius = np.sqrt(np.median([a for a in np.bincount(measure.label(mask).ravel())[1:] if a >= 10]) / np.pi)
        distance, seeds = filters.gaussian(ndimage.distance_transform_edt(mask), radius / 4), np.zeros_like(mask)
        seeds[tuple(feature.peak_local_max(distance, max(1, int(radius / 2)), exclude_border=False).T)] = True
        parts = measure.regionprops(segmentation.watershed(-distance, measure.label(seeds), mask=mask))
        found[path.name] = [((p.bbox[1], p.bbox[0], *p.image.shape[::-1]), "") for p in parts if p.area >= 10]
    return found, time.process_time() - start


def blobs() -> None:
    images = DATA / "nuclei/images"
    truth, _ = lrrlab(FIND, images, "--objects", DATA / "nuclei/masks")
    runs = {"blobs": lrrlab(FIND, images, "--objects", "blobs"), "watershed": watershed(images)}
    for name, (found, seconds) in runs.items():
        scores = [
            2 * sum(any(overlap(a, b) > 0.5 for b, _ in found[p]) for a, _ in true) / (len(true) + len(found[p]))
            for p, true in truth.items()
        ]
        print(f"{name}: F1 {np.mean(scores):.3f}, {np.mean(scores[1::2]):.3f} on the odd fields; {seconds:.1f} s")


def dlib_pipeline(folder: Path, doublings: int) -> tuple[Found, float]:
    import dlib

    models, start = Path(os.environ["LRRLAB_CACHE"], "faces"), time.process_time()
    detect = dlib.cnn_face_detection_model_v1(str(models / "mmod_human_face_detector.dat"))
    locate = dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat"))
    describer = dlib.face_recognition_model_v1(str(models / "dlib_face_recognition_resnet_model_v1.dat"))
    faces, embeddings = [], []
    found: Found = defaultdict(list)
    for path in sorted(folder.rglob("*.jpg")):
        picture = dlib.load_rgb_image(str(path))
        for r in (face.rect for face in detect(picture, doublings)):
            faces.append((str(path.relative_to(folder)), (r.left(), r.top(), r.width(), r.height())))
            embeddings.append(describer.compute_face_descriptor(picture, locate(picture, r)))
    for (name, box), group in zip(faces, dlib.chinese_whispers_clustering(embeddings, 0.5), strict=True):
        found[name].append((box, str(group)))
    return found, time.process_time() - start


def people() -> None:
    snapshots = list(csv.reader((DATA / "people/snapshot-boxes.csv").read_text().splitlines()))[1:]
    runs: dict[str, Callable[[Path], tuple[Found, float]]] = {
        "people": lambda folder: lrrlab("people", folder),
        "dlib, pictures doubled": lambda folder: dlib_pipeline(folder, 1),
        "dlib, pictures as they are": lambda folder: dlib_pipeline(folder, 0),
    }
    with tempfile.TemporaryDirectory() as timed:
        for i, path in enumerate(sorted((DATA / "people/pictures").rglob("*.jpg"))[::17]):
            shutil.copyfile(path, Path(timed, f"{i}.jpg"))
        for name, run in runs.items():
            found, _ = run(DATA / "people/snapshots")
            hits = sum(any(overlap(tuple(map(int, box)), b) >= 0.5 for b, _ in found[p]) for p, *box in snapshots)
            print(f"{name}: {hits} faces in snapshots; {run(Path(timed))[1]:.1f} s for every 17th news photograph")
    found, _ = runs["people"](DATA / "people/pictures")
    middle = {p: group for p, faces in found.items() for box, group in faces if overlap(box, MIDDLE) > 0.3}
    both = [(Path(picture).parent.name, group) for picture, group in middle.items()]
    pairs = [sum(n * (n - 1) for n in Counter(keys).values()) for keys in (both, *zip(*both, strict=True))]
    print(f"people: {len(middle)} middle faces, F {2 * pairs[0] / (pairs[1] + pairs[2]):.3f}")


{"blobs": blobs, "people": people}[sys.argv[2]]()
