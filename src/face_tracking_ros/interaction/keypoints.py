"""The 70 facial landmarks of REP-155, in the order of dlib and OpenPose, read off the mesh."""

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.mesh import Mesh
from face_tracking_ros.geometry.wfm import load_mesh

# Each point is a Face Mesh landmark, or the mean of those joined by "+".
_POINTS = " ".join(
    (
        "127 234+93 93+132 132+58 172 136 150 176 152",  # the jaw, from the right ear
        "400 379 365 397 361+288 323+361 454+323 356",
        "70+46 70+46+105+52 105+52 66+65 107+55",  # the right brow
        "336+285 296+295 334+282 300+276+334+282 300+276",
        "168 197 5 4 98 98+2 2 2+327 327",  # the nose
        "33 160 158 133 153 144 362 385 387 263 373 380",  # the eyes
        "61 40 37 0 267 270 291 321 314 17 84 91",  # the lips
        "78 81 13 311 308 402 14 178",
        "160+158+153+144 385+387+373+380",  # the middle of each eye, for its pupil
    )
).split()

RIGHT_PUPIL, LEFT_PUPIL = 68, 69


def keypoint_weights(mesh: Mesh) -> Floats:
    """Return the (70, n) matrix that takes a face's vertices to its keypoints."""
    built_in, known = load_mesh(""), mesh.landmarks.tolist()
    weights = np.zeros((len(_POINTS), len(mesh.vertices)))
    for row, point in zip(weights, _POINTS, strict=True):
        landmarks = [int(number) for number in point.split("+")]
        for landmark, place in zip(
            landmarks, built_in.vertices[built_in.vertices_at(*landmarks)], strict=True
        ):
            # A user's own mesh has only some of the landmarks.
            nearest = np.linalg.norm(mesh.vertices - place, axis=1).argmin()
            row[known.index(landmark) if landmark in known else nearest] += 1 / len(landmarks)
    return weights
