"""Times the extractor dino beside PyTorch and ONNX Runtime, and compares their features.

Usage: python speed.py LRRLAB CHECKPOINT PICTURES [THREADS]

lrrlab's time is the whole command with no cache: starting, loading the weights,
decoding and writing. The peers' is the network alone, at their best batch size.
Needs torch, transformers, onnxruntime, onnxscript and pillow.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import transformers
from PIL import Image

ROUNDS = 2
PICTURES_AT_SIZE = {224: 64, 448: 16}
BATCHES = (1, 8)


class ClassToken(torch.nn.Module):
    """The network, from pixels between 0 and 1 to the class token."""

    def __init__(self, checkpoint: str) -> None:
        super().__init__()
        self.network = transformers.AutoModel.from_pretrained(checkpoint)
        self.mean = torch.tensor([0.485, 0.456, 0.406])[:, None, None]
        self.deviation = torch.tensor([0.229, 0.224, 0.225])[:, None, None]

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.network((pixels - self.mean) / self.deviation).pooler_output


def run_lrrlab(command: list[str], out: Path) -> np.ndarray:
    subprocess.run(
        [*command, "--out", out], check=True, capture_output=True, env={**os.environ, "LRRLAB_CACHE_SIZE": "0"}
    )
    return np.load(out / "X.npy").T


def run_torch(model: ClassToken, batches: tuple[torch.Tensor, ...]) -> np.ndarray:
    with torch.inference_mode():
        return np.concatenate([model(batch).numpy() for batch in batches])


def run_onnx(session: onnxruntime.InferenceSession, batches: tuple[torch.Tensor, ...]) -> np.ndarray:
    return np.concatenate([session.run(None, {"pixels": batch.numpy()})[0] for batch in batches])


def compare(lrrlab: str, checkpoint: str, paths: list[Path], size: int, threads: int, work: Path) -> None:
    # PNG files of the final size give every program the same pixels.
    (work / "in").mkdir()
    images = [Image.open(path).convert("RGB").resize((size, size), Image.Resampling.BICUBIC) for path in paths]
    for i, image in enumerate(images):
        image.save(work / "in" / f"{i}.png")
    pixels = torch.tensor(np.stack(images)).permute(0, 3, 1, 2).contiguous() / 255

    script, chain = Path(__file__).with_name("extract.lua"), f'dino:model="{checkpoint}",size={size}'
    command = [lrrlab, "run", str(script), str(work / "in"), "--features", chain, "--threads", str(threads)]
    jobs: dict[str, Callable[[], np.ndarray]] = {"lrrlab": partial(run_lrrlab, command, work / "out")}
    model, options = ClassToken(checkpoint).eval(), onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    for batch in BATCHES:
        batches, exported = pixels.split(batch), str(work / f"{batch}.onnx")
        torch.onnx.export(model, (batches[0],), exported, verbose=False)
        jobs[f"PyTorch, batch {batch}"] = partial(run_torch, model, batches)
        jobs[f"ONNX Runtime, batch {batch}"] = partial(
            run_onnx, onnxruntime.InferenceSession(exported, options), batches
        )

    times: dict[str, list[tuple[float, float]]] = {name: [] for name in jobs}
    features = {}
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            wall, cpu = time.perf_counter(), sum(os.times()[:4])
            features[name] = job()
            times[name].append((time.perf_counter() - wall, sum(os.times()[:4]) - cpu))
    for name in jobs:
        by_wall, by_cpu = len(paths) / np.min(times[name], axis=0)
        difference = np.abs(features[name] - features["PyTorch, batch 1"]).max()
        print(f"{size}  {name:22} {by_wall:6.2f} a second, {by_cpu:6.2f} a CPU second; off by {difference:.1e}")


def main() -> None:
    lrrlab, checkpoint, pictures = sys.argv[1:4]
    threads = int(sys.argv[4]) if len(sys.argv) > 4 else len(os.sched_getaffinity(0))
    torch.set_num_threads(threads)
    paths = sorted(Path(pictures).rglob("*.jpg"))
    for size, count in PICTURES_AT_SIZE.items():
        with tempfile.TemporaryDirectory() as work:
            compare(lrrlab, checkpoint, (paths * count)[:count], size, threads, Path(work))


main()
