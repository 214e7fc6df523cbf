"""Writes tiny seeded checkpoints, and the tokens that transformers gives for them.

Usage: python make.py FOLDER, where FOLDER holds facebook/dinov2-small.
"""

import json
import sys
from pathlib import Path

import torch
import transformers

HERE = Path(__file__).parent
TINY = {"hidden_size": 24, "num_attention_heads": 2, "num_hidden_layers": 3, "mlp_ratio": 2}


def save(model, folder, dtype):
    """Saves a model with every parameter random, and returns it as loaded from there."""
    torch.manual_seed(1)
    for name, parameter in model.named_parameters():
        spread = parameter[0].numel() ** -0.5 if name.endswith("weight") and parameter.dim() > 1 else 0.5
        parameter.data.normal_(1 if name.endswith("lambda1") or "norm" in name and "weight" in name else 0, spread)
    model.to(dtype).save_pretrained(folder)
    return transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)


def tokens(model, across, down, layers, mean=(0.485, 0.456, 0.406), std=(0.229, 0.224, 0.225)):
    """Runs the test pattern, and returns the class token and three patch tokens."""
    patch = model.config.patch_size
    c, y, x = torch.meshgrid(torch.arange(3), torch.arange(down * patch), torch.arange(across * patch), indexing="ij")
    pixels = (x * x // 16 + y * (c + 1) + x * y // 32) % 256 / 255
    pixels = (pixels - torch.tensor(mean)[:, None, None]) / torch.tensor(std)[:, None, None]
    with torch.inference_mode():
        out = model.layernorm(model(pixels[None], output_hidden_states=True).hidden_states[layers])[0]
    patches = out[-across * down :]
    chosen = torch.cat([out[0], patches[0], patches[len(patches) // 3], patches[-1]])
    return {"across": across, "down": down, "layers": layers, "tokens": [round(v, 5) for v in chosen.tolist()]}


def main():
    config = transformers.Dinov2Config(**TINY, patch_size=7, image_size=42)
    plain = save(transformers.Dinov2Model(config), HERE / "../../../testenv/testdata/dino", torch.float16)
    config = transformers.Dinov2WithRegistersConfig(
        **TINY, patch_size=4, image_size=28, use_swiglu_ffn=True, qkv_bias=False, num_register_tokens=2
    )
    other = save(transformers.Dinov2WithRegistersForImageClassification(config), HERE / "registers", torch.bfloat16)
    colours = {"image_mean": [0.5, 0.4, 0.3], "image_std": [0.5, 0.25, 0.125]}
    (HERE / "registers/preprocessor_config.json").write_text(json.dumps(colours) + "\n")
    small = transformers.AutoModel.from_pretrained(sys.argv[1])
    shapes = [(6, 6, 3), (1, 1, 3), (3, 10, 2), (23, 25, 3)]
    cases = {
        "plain": [tokens(plain, *shape) for shape in shapes],
        "registers": [tokens(other, *shape, *colours.values()) for shape in shapes],
        "small": [tokens(small, 16, 16, 12), tokens(small, 32, 23, 12)],
    }
    (HERE / "tokens.json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")


main()
