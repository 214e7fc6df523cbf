"""Times the extractor dino beside PyTorch and ONNX Runtime, and compares their features.

Usage: python speed.py LRRLAB CHECKPOINT PICTURES [THREADS]

lrrlab's time is the whole command with no cache: starting, loading the weights,
decoding and writing. The peers' is the network alone, at two batch sizes. ONNX
Runtime's 8-bit model is its dynamic quantisation. A token's error is its distance
from PyTorch's, over its length.
Needs torch, transformers, onnx, onnxruntime, onnxscript and pillow.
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
from onnxruntime.quantization import quantize_dynamic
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
    pixels = torch.tensor(np.array(images)).permute(0, 3, 1, 2).contiguous() / 255

    script = Path(__file__).with_name("extract.lua")
    command = [lrrlab, "run", str(script), str(work / "in"), "--threads", str(threads), "--features"]
    jobs: dict[str, Callable[[], np.ndarray]] = {}
    for name, exact in {"lrrlab": "false", "lrrlab, exact": "true"}.items():
        chain = f'dino:model="{checkpoint}",size={size},exact={exact}'
        jobs[name] = partial(run_lrrlab, [*command, chain], work / "out")
    model, options = ClassToken(checkpoint).eval(), onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    for batch in BATCHES:
        batches, exported = pixels.split(batch), str(work / f"{batch}.onnx")
        torch.onnx.export(model, (batches[0],), exported, verbose=False)
        jobs[f"PyTorch, batch {batch}"] = partial(run_torch, model, batches)
        quantised = str(work / f"{batch}-int8.onnx")
        quantize_dynamic(exported, quantised, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
        for name, path in {"ONNX Runtime": exported, "ONNX Runtime, 8-bit": quantised}.items():
            jobs[f"{name}, batch {batch}"] = partial(run_onnx, onnxruntime.InferenceSession(path, options), batches)

    times: dict[str, list[tuple[float, float]]] = {name: [] for name in jobs}
    features = {}
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            wall, cpu = time.perf_counter(), sum(os.times()[:4])
            features[name] = job()
            times[name].append((time.perf_counter() - wall, sum(os.times()[:4]) - cpu))
    wanted = features["PyTorch, batch 1"]
    for name in jobs:
        by_wall, by_cpu = len(paths) / np.min(times[name], axis=0)
        error = np.mean(np.linalg.norm(features[name] - wanted, axis=1) / np.linalg.norm(wanted, axis=1))
        print(f"{size}  {name:28} {by_wall:6.2f} a second, {by_cpu:6.2f} a CPU second; mean error {error:.1e}")


def main() -> None:
    lrrlab, checkpoint, pictures = sys.argv[1:4]
    threads = int(sys.argv[4]) if len(sys.argv) > 4 else len(os.sched_getaffinity(0))
    torch.set_num_threads(threads)
    paths = sorted(Path(pictures).rglob("*.jpg"))
    for size, count in PICTURES_AT_SIZE.items():
        with tempfile.TemporaryDirectory() as work:
            compare(lrrlab, checkpoint, (paths * count)[:count], size, threads, Path(work))


main()
