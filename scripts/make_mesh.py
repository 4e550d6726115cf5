"""Makes the built-in mesh from the Face Research Lab London Set.

    .venv/bin/python scripts/make_mesh.py LONDON_FOLDER

The folder holds a neutral portrait `*_03.jpg` and a smile `*_08.jpg` of each person. The mean
face and the shape units come from their landmarks. The smile is measured too; the other
animation units are drawn after their descriptions in FACS.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import Delaunay

from face_tracking_ros.geometry.arrays import Floats, Indices
from face_tracking_ros.geometry.mesh import PUPIL_DISTANCE_M, SELLION, Mesh
from face_tracking_ros.geometry.pose import rotation_from_angles
from face_tracking_ros.geometry.similarity import fit_similarity
from face_tracking_ros.geometry.wfm import BUILT_IN, format_mesh
from face_tracking_ros.tracking.detection import Detector
from face_tracking_ros.tracking.landmarks import LandmarkFinder
from face_tracking_ros.tracking.model_files import fetch_models
from face_tracking_ros.tracking.network import Region

HEADER = """The built-in mesh of face_tracking_ros, in millimetres. Made by scripts/make_mesh.py.
Derived from the Face Research Lab London Set (DeBruine and Jones, 2017; CC BY 4.0),
through model-labelled landmarks."""
SHAPE_UNITS = 14
# The portraits' mean attitude, as the network sees it, is this far below level: between what
# clips with exact poses say (3.5°) and what Pointing'04 says (2°).
LOOKING_DOWN_DEG = 3.0

MIDLINE = [10, 151, 9, 168, 197, 5, 4, 1, 2, 0, 13, 14, 17, 18, 199, 152]
# Landmarks on the right of the face, each with its mirror image.
PAIRS = {
    109: 338,
    67: 297,
    103: 332,
    54: 284,
    21: 251,
    162: 389,
    127: 356,
    234: 454,
    93: 323,
    132: 361,
    58: 288,
    172: 397,
    136: 365,
    150: 379,
    176: 400,  # outline
    108: 337,
    69: 299,
    104: 333,
    68: 298,
    139: 368,
    143: 372,  # forehead and temple
    107: 336,
    66: 296,
    105: 334,
    70: 300,
    55: 285,
    65: 295,
    52: 282,
    46: 276,  # brow
    33: 263,
    160: 387,
    159: 386,
    158: 385,
    133: 362,
    153: 380,
    145: 374,
    144: 373,  # eye
    29: 259,
    28: 258,
    189: 413,
    226: 446,
    228: 448,
    230: 450,
    232: 452,  # around the eye
    122: 351,
    174: 399,
    198: 420,
    220: 440,
    129: 358,
    98: 327,  # nose
    116: 345,
    118: 347,
    100: 329,
    50: 280,
    123: 352,
    205: 425,
    203: 423,
    187: 411,  # cheek
    216: 436,
    165: 391,
    214: 434,
    192: 416,
    57: 287,
    210: 430,
    194: 418,
    106: 335,
    61: 291,
    40: 270,
    37: 267,
    84: 314,
    91: 321,
    78: 308,
    81: 311,
    178: 402,  # lips
}
LANDMARKS = np.array([*MIDLINE, *PAIRS, *PAIRS.values()])
HALF = len(MIDLINE) + len(PAIRS)
MIRROR = np.r_[: len(MIDLINE), HALF : len(LANDMARKS), len(MIDLINE) : HALF]
AT = {int(landmark): vertex for vertex, landmark in enumerate(LANDMARKS)}
UPPER_LIP, LOWER_LIP = (0, 13, 37, 40, 81), (14, 17, 84, 91, 178)


def mirrored(faces: Floats) -> Floats:
    """Swap left and right."""
    return faces[..., MIRROR, :] * (1, -1, 1)


def measure(files: list[Path]) -> Floats:
    """Return each portrait's vertices, averaged over the photo and its mirror image."""
    folder = fetch_models()
    detector, finder = Detector.near(folder), LandmarkFinder(folder)

    def vertices(image: np.ndarray) -> Floats:
        height, width = image.shape[:2]
        region = detector.detect(image, Region(width / 2, height / 2, max(width, height)))[0]
        found = finder.find(image, finder.find(image, region).region)
        points = np.c_[-found.depths_px, found.pixels * (1, -1)][LANDMARKS]
        pupils = points[[AT[263], AT[362]]].mean(axis=0) - points[[AT[33], AT[133]]].mean(axis=0)
        return np.asarray(
            (points - points[AT[SELLION]]) * PUPIL_DISTANCE_M / np.linalg.norm(pupils)
        )

    images = (np.asarray(cv2.imread(str(file))) for file in files)
    return np.array([(vertices(i) + mirrored(vertices(i[:, ::-1].copy()))) / 2 for i in images])


def aligned(face: Floats, target: Floats, using: Indices) -> Floats:
    """Move a face onto the target by these vertices."""
    scale, pose = fit_similarity(face[using], target[using])
    return scale * pose.apply(face)


def right_side(shifts_mm: dict[int, tuple[float, float, float]]) -> Floats:
    """Return a symmetric unit from shifts (forward, outward, up) of right and middle landmarks."""
    unit = np.zeros((len(LANDMARKS), 3))
    for landmark, (forward, outward, up) in shifts_mm.items():
        unit[AT[landmark]] = forward, -outward, up
    unit[HALF:] = mirrored(unit)[HALF:]
    return unit / 1000


def along(shift_mm: tuple[float, float, float], *shares: tuple[float, tuple[int, ...]]) -> Floats:
    """Return a unit that moves groups of landmarks by their share of one shift."""
    x, y, z = shift_mm
    return right_side({at: (s * x, s * y, s * z) for s, group in shares for at in group})


def animation_units(mean: Floats, smile: Floats) -> dict[str, Floats]:
    """Return the units by name. A value of 1 is a strong movement."""
    jaw = along(
        (0, 0, 1000),
        (1.0, (*LOWER_LIP, 18, 199, 152, 176, 150, 194)),
        (0.85, (136, 210, 106)),
        (0.6, (172,)),
        (0.45, (61, 78, 57, 214)),
        (0.3, (58, 192)),
        (0.15, (216, 187, 132)),
    )[:, 2:]
    hinge = mean[AT[93]] * (1, 0, 1)
    lips = {
        "jaw_drop": jaw * np.cross((0, 0.17, 0), mean - hinge),
        "upper_lip_raiser": along((1, 0, 5), (1, UPPER_LIP), (0.5, (165,)), (0.2, (98, 61, 78))),
        "lower_lip_depressor": along((1, 0, -5), (1, LOWER_LIP), (0.5, (18, 106)), (0.2, (194,))),
        "lip_stretcher": along(
            (-4, 7, 0),
            (1, (61, 78)),
            (0.7, (57, 40, 91)),
            (0.4, (81, 178, 214, 216, 106, 165)),
            (0.2, (37, 84, 210, 192)),
        ),
    }
    # What is left of a smile once the lips have parted.
    parting = np.array([lips[name].ravel() for name in list(lips)[:3]]).T
    middle = np.repeat(abs(mean[:, 1]) < 0.012, 3)
    amounts = np.linalg.lstsq(parting[middle], smile.ravel()[middle], rcond=None)[0]
    below_eyes = np.clip((-0.012 - mean[:, 2:]) / 0.025, 0, 1)
    return {
        **lips,
        "lip_corner_puller": (smile - (parting @ amounts).reshape(-1, 3)) * below_eyes,
        "lip_corner_depressor": along(
            (0, 1, -6),
            (1, (61, 78)),
            (0.7, (57,)),
            (0.4, (40, 91, 106, 214)),
            (0.2, (81, 178, 216)),
        ),
        "chin_raiser": along((2, 0, 4), (1, (18, 199, 17, 84)), (0.6, (194, 14, 178, 91, 13, 81))),
        "lip_presser": along((-1, 0, 3), (1, (17, 84)), (0.6, (91,)), (-1, (0, 37)), (-0.6, (40,))),
        "mouth_sideways": along(
            (0, 0, 6),
            (1, (*UPPER_LIP, *LOWER_LIP, 61, 78)),
            (0.6, (18, 57, 106, 165)),
            (0.3, (199, 194, 216, 214, 2, 98)),
        )[:, [0, 2, 1]],
        "inner_brow_raiser": along(
            (0, 0, 6), (1, (55, 107)), (0.7, (9, 65, 66)), (0.35, (52, 105, 108, 151, 69, 28))
        ),
        "outer_brow_raiser": along(
            (0, 0, 6), (1, (52, 105)), (0.8, (46, 70)), (0.5, (65, 66)), (0.35, (68, 104, 69, 29))
        ),
        "brow_lowerer": along(
            (1, -3.5, -4), (1, (55, 107, 65, 66)), (0.6, (52, 105)), (0.3, (46, 70, 108, 69, 28))
        )
        + along((0, 0, -3), (1, (9,))),
        "eyes_closed": along((0, 0, -8), (1, (159,)), (0.85, (158, 160)), (0.3, (28, 29))),
        "lid_tightener": along(
            (0, 0, 2.5), (1, (145,)), (0.85, (144, 153)), (0.6, (228, 230, 232)), (0.4, (118, 100))
        ),
        "nose_wrinkler": along(
            (0, 0, 4), (1, (129, 98, 198)), (0.6, (203, 100, 220, 165)), (0.3, (174, 2, 1, 4, 205))
        ),
    }


def triangulate(face: Floats) -> Indices:
    """Triangulate the right half, unrolled about the head's upright axis, and mirror it."""
    x, y, z = face[:HALF].T
    flat = np.c_[0.075 * np.arctan2(y, np.minimum(x, 0) + 0.11) + 0.3 * y, z]
    flat[: len(MIDLINE), 0] = 0
    half = np.asarray(Delaunay(flat).simplices)
    return np.r_[half, MIRROR[half]]


def main(folder: Path) -> None:
    """Write the built-in mesh."""
    neutral_files = sorted(folder.glob("*_03.jpg"))
    neutral = measure(neutral_files)
    smiling = measure([file.with_name(file.name.replace("_03", "_08")) for file in neutral_files])
    mean = np.r_[neutral, mirrored(neutral)].mean(axis=0)
    everything, upper = np.arange(len(mean)), np.flatnonzero(mean[:, 2] > -0.03)
    neutral = np.array([aligned(face, mean, everything) for face in neutral])
    smile = np.mean([aligned(s, n, upper) - n for s, n in zip(smiling, neutral, strict=True)], 0)
    spread = (np.r_[neutral, mirrored(neutral)] - mean).reshape(2 * len(neutral), -1)
    _, sizes, directions = np.linalg.svd(spread, full_matrices=False)
    shape = (directions * sizes[:, None] / np.sqrt(len(spread)))[:SHAPE_UNITS]
    animation = animation_units(mean, (smile + mirrored(smile)) / 2)
    level = rotation_from_angles(0, LOOKING_DOWN_DEG, 0).T
    mesh = Mesh(
        mean @ level,
        # With the mouth ajar, the lips' inner edges become edges of the mesh.
        triangulate(mean + 0.3 * animation["jaw_drop"]),
        shape.reshape(SHAPE_UNITS, -1, 3) @ level,
        tuple(f"shape_{number}" for number in range(SHAPE_UNITS)),
        np.array(list(animation.values())) @ level,
        tuple(animation),
        LANDMARKS,
    )
    BUILT_IN.write_text(format_mesh(mesh, HEADER))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
