"""Puts `lrrlab run separate` beside OpenCV's MOG2 and KNN background subtractors.

    python compare.py LRRLAB VIDEO...

A VIDEO is a folder with frames/ and truth/, as in CDnet. Needs opencv-python. Each side has one thread, reads the
frames, and writes a background, an error and a mask for each as PNG. OpenCV runs with its defaults, and its shadows
count as background. It also runs at its best: after a first pass to learn the scene, and with a 5 x 5 median filter.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

SUBTRACTORS: dict[str, Callable[[], cv2.BackgroundSubtractor]] = {
    "MOG2": cv2.createBackgroundSubtractorMOG2,
    "KNN": cv2.createBackgroundSubtractorKNN,
}


def read(path: Path, mode: int = cv2.IMREAD_COLOR) -> cv2.typing.MatLike:
    picture = cv2.imread(str(path), mode)
    if picture is None:
        sys.exit(f"cannot read {path}")
    return picture


def cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def run_opencv(name: str, frames: list[Path], out: Path, *, best: bool) -> None:
    subtractor = SUBTRACTORS[name]()
    for folder in ("clean", "error", "masks"):
        (out / folder).mkdir(parents=True)
    for frame in frames if best else []:
        subtractor.apply(read(frame))
    for frame in frames:
        picture = read(frame)
        _, mask = cv2.threshold(subtractor.apply(picture), 254, 255, cv2.THRESH_BINARY)
        clean = subtractor.getBackgroundImage()
        cv2.imwrite(f"{out}/clean/{frame.stem}.png", clean)
        cv2.imwrite(f"{out}/error/{frame.stem}.png", cv2.absdiff(picture, clean))
        cv2.imwrite(f"{out}/masks/{frame.stem}.png", cv2.medianBlur(mask, 5) if best else mask)


def f_measure(masks: Path, truths: Path) -> float:
    hits = wrong = 0
    for path in truths.iterdir():
        truth = read(path, cv2.IMREAD_GRAYSCALE)
        mask = read(masks / f"{path.stem.replace('gt', 'in')}.png", cv2.IMREAD_GRAYSCALE) > 0
        hits += int(np.sum(mask & (truth == 255)))
        wrong += int(np.sum(mask & (truth <= 50)) + np.sum(~mask & (truth == 255)))
    return 2 * hits / (2 * hits + wrong)


def main(program: str, *videos: str) -> None:
    cv2.setNumThreads(1)
    print(f"{'':28}{'F-measure':>10}{'CPU ms a frame':>16}")
    for video in map(Path, videos):
        frames = sorted((video / "frames").iterdir())
        for name, best in [("lrrlab", False), *((name, best) for name in SUBTRACTORS for best in (False, True))]:
            with tempfile.TemporaryDirectory() as folder:
                out, start = Path(folder, "out"), cpu_seconds()
                if name == "lrrlab":
                    command = [program, "run", "separate", f"{video}/frames", "--threads", "1", "--out", str(out)]
                    subprocess.run(command, check=True, capture_output=True)
                else:
                    run_opencv(name, frames, out, best=best)
                each = 1000 * (cpu_seconds() - start) / len(frames)
                title = f"{video.name}: {name}{' at its best' * best}"
                print(f"{title:28}{f_measure(out / 'masks', video / 'truth'):10.3f}{each:16.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
