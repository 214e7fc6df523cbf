"""Writes extractors.json: what scikit-image, scikit-learn, SciPy, Kymatio and Pillow make of a small picture and matrix."""
import json
from pathlib import Path

import numpy as np
from kymatio.scattering2d.frontend.numpy_frontend import ScatteringNumPy2D
from PIL import Image, ImageOps
from scipy.ndimage import gaussian_filter
from skimage import feature, filters, util
from sklearn import decomposition, preprocessing

here = Path(__file__).parent
rgb = np.asarray(Image.open(here / "../../testdata/scenes/coffee.jpg").resize((24, 18)))
picture = rgb / 255
gray = picture @ [0.299, 0.587, 0.114]
matrix = np.random.default_rng(1).normal(size=(9, 5)).round(2) * [1, 10, 100, 1, 0] + 3  # a sample a row


def regions(plane, grid):
    rows, columns = (np.arange(grid + 1) * side // grid for side in plane.shape[:2])
    return [plane[rows[i]:rows[i + 1], columns[j]:columns[j + 1]] for i in range(grid) for j in range(grid)]


def lbp(points, radius, method, bins, grid):
    codes = feature.local_binary_pattern(gray, points, radius, method)[radius:-radius, radius:-radius]
    return [np.bincount(r.astype(int).ravel(), minlength=bins) / r.size for r in regions(codes, grid)]


def gabor(scales, orientations, grid):
    return [[r.mean() for r in regions(np.hypot(*filters.gabor(gray, 0.25 / 2 ** (s / 2), np.pi * k / orientations)), grid)]
            for s in range(scales) for k in range(orientations)]


def tan_triggs(x, gamma=0.2, alpha=0.1, tau=10):
    x = gaussian_filter(x ** gamma, 1) - gaussian_filter(x ** gamma, 2)
    x /= np.mean(abs(x) ** alpha) ** (1 / alpha)
    x /= np.mean(np.minimum(tau, abs(x)) ** alpha) ** (1 / alpha)
    return tau * np.tanh(x / tau)


def patches(side, stride):
    rows = util.view_as_windows(gray, side, stride).reshape(-1, side * side)
    return preprocessing.normalize(rows - rows.mean(axis=1, keepdims=True))


def scattering(scales, orientations):
    return ScatteringNumPy2D(scales, gray.shape, orientations)(gray)


floats, whole = Image.fromarray(gray.astype("f4")), "width=24,height=18"
pictures = {
    "pixels:width=5,height=7": floats.resize((5, 7)),
    "pixels:size=8,fit=pad": ImageOps.pad(floats, (8, 8)),
    "pixels:size=6,fit=crop": floats.crop((3, 0, 21, 18)).resize((6, 6)),
    "pixels:size=3,color=true": [Image.fromarray(picture[..., c].astype("f4")).resize((3, 3)) for c in range(3)],
    f"patches:{whole},patch=4,stride=9": patches(4, 9),
    f"histogram:{whole},bins=2,grid=2": [np.histogramdd(r.reshape(-1, 3), 2, [(0, 1)] * 3)[0] / (r.size / 3) for r in regions(picture, 2)],
    f"histogram:{whole},bins=7,color=false": np.histogram(gray, 7, (0, 1))[0] / gray.size,
    f"hog:{whole},cell=6": feature.hog(gray, 9, (6, 6), (2, 2)),
    f"hog:{whole},cell=7,block=1,bins=4": feature.hog(gray, 4, (7, 7), (1, 1)),
    f"lbp:{whole},grid=1": lbp(8, 1, "nri_uniform", 59, 1),
    f"lbp:{whole},grid=2,points=16,radius=2,invariant=true": lbp(16, 2, "uniform", 18, 2),
    f"gabor:{whole},scales=2,grid=2": gabor(2, 6, 2),
    f"gabor:{whole},scales=3,orientations=3,grid=1": gabor(3, 3, 1),
    f"scattering:{whole},root=false": scattering(3, 8),
    f"scattering:{whole},scales=2,orientations=3": np.sqrt(scattering(2, 3)),
    f"illumination:size=24 | pixels:{whole}": tan_triggs(gray) / 20 + 0.5,
}
matrices = {
    "center": preprocessing.scale(matrix, axis=1, with_std=False),
    "unit": preprocessing.normalize(matrix),
    "standardize": preprocessing.scale(matrix),
    "pca:dims=3": decomposition.PCA(3, svd_solver="full").fit_transform(matrix),
    "pca:dims=2,center=false": decomposition.TruncatedSVD(2, algorithm="arpack").fit_transform(matrix),
}


def line(name, values):
    return f"{json.dumps(name)}: [{','.join(f'{v:.7g}' for v in np.ravel(values))}]"


lines = [line("rgb", rgb), line("matrix", matrix.T)]
lines += [line("picture " + chain, values) for chain, values in pictures.items()]
lines += [line("matrix " + chain, values.T) for chain, values in matrices.items()]
(here / "extractors.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
