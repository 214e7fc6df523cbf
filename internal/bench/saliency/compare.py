"""Times `lrrlab run saliency` beside OpenCV's fine-grained saliency, each on one thread.

    python compare.py LRRLAB FOLDER...

Needs opencv-contrib-python. Both sides read each picture, map it and write the map as a PNG. lrrlab's time is
that of the whole command, with its start, overlays and report; OpenCV's leaves out starting Python.
"""
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2

ROUNDS = 2


def time_lrrlab(program, folder, out):
    start = time.perf_counter()
    subprocess.run([program, "run", "saliency", folder, "--out", out],
                   check=True, capture_output=True, env=os.environ | {"GOMAXPROCS": "1"})
    return time.perf_counter() - start


def time_opencv(files, out):
    """Returns the seconds in all, and those of the mapping alone."""
    method, mapping, start = cv2.saliency.StaticSaliencyFineGrained_create(), 0, time.perf_counter()
    for file in files:
        picture = cv2.imread(str(file))
        before = time.perf_counter()
        _, values = method.computeSaliency(picture)
        mapping += time.perf_counter() - before
        cv2.imwrite(f"{out}/{file.stem}.png", cv2.convertScaleAbs(values, alpha=255))
    return time.perf_counter() - start, mapping


def main(program, *folders):
    cv2.setNumThreads(1)
    print(f"{'ms a picture':40}{'lrrlab':>8}{'OpenCV':>8}{'its mapping alone':>19}{'speed-up':>10}")
    for folder in folders:
        files, rounds = [f for f in sorted(Path(folder).iterdir()) if cv2.haveImageReader(str(f))], []
        for _ in range(ROUNDS):
            with tempfile.TemporaryDirectory() as out:
                rounds.append((time_lrrlab(program, folder, out + "/lrrlab"), *time_opencv(files, out)))
        ours, theirs, mapping = (1000 * min(times) / len(files) for times in zip(*rounds))
        print(f"{folder[-38:]:40}{ours:8.1f}{theirs:8.1f}{mapping:19.1f}{theirs / ours:10.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
