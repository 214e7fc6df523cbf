"""Writes astronaut.png and what dlib makes of it: python make.py FOLDER_OF_MODELS

The picture is the straightened face from scikit-image's astronaut, a photograph by NASA in the public domain.
"""

import json
import sys
from pathlib import Path

import dlib
import numpy as np
from PIL import Image
from skimage.data import astronaut

models, here = Path(sys.argv[1]), Path(__file__).parent
detect = dlib.cnn_face_detection_model_v1(str(models / "mmod_human_face_detector.dat"))
locate = dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat"))
describer = dlib.face_recognition_model_v1(str(models / "dlib_face_recognition_resnet_model_v1.dat"))

whole = astronaut()
chip = dlib.get_face_chip(whole, locate(whole, detect(whole)[0].rect))
Image.fromarray(chip).save(here / "astronaut.png", optimize=True)
# At two thirds of its size, the face fits the first level of the pyramid.
tall = np.full((440, 300, 3), (123, 117, 104), np.uint8)
kept = np.arange(100) * 3 // 2
tall[190:290, 90:190] = chip[kept][:, kept]
found = detect(tall)[0]
expected = {
    "embedding": [round(v, 7) for v in describer.compute_face_descriptor(chip)],
    "landmarks": [[p.x, p.y] for p in locate(chip, dlib.rectangle(25, 25, 124, 124)).parts()],
    "window": {"x": found.rect.left() + 39, "y": found.rect.top() + 39, "score": found.confidence},
}
(here / "dlib.json").write_text(json.dumps(expected) + "\n")
