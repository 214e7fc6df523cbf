"""Puts `lrrlab run defects` beside anomalib's PatchCore.

    python compare.py LRRLAB COUNT SET...

A SET is a folder with good/, test/good/, test/bad/ and masks/. Both sides learn from COUNT of the good pictures,
evenly spread, on one thread. Needs anomalib, and `lrrlab fetch dino`, whose cache of features is turned off.
PatchCore has its defaults (256 x 256 pixels, a coreset of 10%, 9 neighbours) on ResNet-50. It writes no files,
and its time leaves out its imports and the loading of its network. With glibc, set MALLOC_MMAP_MAX_=0 and
MALLOC_TRIM_THRESHOLD_=8000000000, or its coreset spends most of its time in page faults.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from anomalib.models import Patchcore
from PIL import Image
from sklearn.metrics import roc_auc_score
from torchvision.transforms.v2.functional import pil_to_tensor

BATCH = 8


def cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def run_lrrlab(program: str, features: str, good: list[Path], test: Path) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        listed, out = Path(folder, "good.csv"), Path(folder, "out")
        with listed.open("w", newline="") as file:
            csv.writer(file).writerows([["path"], *([path.resolve()] for path in good)])
        command = [program, "run", "defects", str(test), "--good", str(listed), "--features", features]
        start = cpu_seconds()
        subprocess.run(
            [*command, "--threads", "1", "--out", str(out)],
            check=True,
            capture_output=True,
            env={**os.environ, "LRRLAB_CACHE_SIZE": "0"},
        )
        seconds = cpu_seconds() - start
        with (out / "results.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
    return roc_auc_score([row["label"] == "bad" for row in rows], [float(row["score"]) for row in rows]), seconds


def run_patchcore(good: list[Path], test: Path) -> tuple[float, float]:
    torch.manual_seed(0)
    peer = Patchcore(backbone="resnet50")
    pictures = sorted(test.glob("*/*"))

    def batch(paths: list[Path]) -> torch.Tensor:
        tensors = (pil_to_tensor(Image.open(path).convert("RGB")) / 255 for path in paths[:BATCH])
        return torch.stack([peer.pre_processor.transform(tensor) for tensor in tensors])

    start = cpu_seconds()
    peer.model.train()
    for first in range(0, len(good), BATCH):
        peer.model(batch(good[first:]))
    peer.model.subsample_embedding(peer.coreset_sampling_ratio)
    peer.model.eval()
    scores = torch.cat([peer.model(batch(pictures[first:])).pred_score for first in range(0, len(pictures), BATCH)])
    return roc_auc_score([path.parent.name == "bad" for path in pictures], scores.flatten()), cpu_seconds() - start


def main(program: str, count: str, *sets: str) -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    print(f"{'':28}{'picture AUC':>12}{'CPU s':>8}")
    for folder in map(Path, sets):
        good, test = sorted((folder / "good").iterdir()), folder / "test"
        good = good[:: max(1, len(good) // int(count))][: int(count)]
        for name in ("derivatives", "dino", "PatchCore"):
            auc, seconds = run_patchcore(good, test) if name == "PatchCore" else run_lrrlab(program, name, good, test)
            print(f"{f'{folder.name}: {name}':28}{auc:12.3f}{seconds:8.0f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
