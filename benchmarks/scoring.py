"""The measures of docs/benchmarks.md. The tests use them too."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from face_tracking_ros.geometry.pose import FACING_CAMERA, angles_of
from face_tracking_ros.tracking import Face


class Result(NamedTuple):
    """One contender's answer for one frame. With no face, it has only a time."""

    cpu_s: float
    rotation: np.ndarray | None = None
    face: Face | None = None
    pixels: np.ndarray | None = None
    """(468, 2): the place of each Face Mesh landmark, or NaN."""
    networked: bool = False
    count: int = 0


def angles(results, offset=None):
    """Return yaw, pitch and roll for each frame, NaN where there is no face."""
    offset = np.eye(3) if offset is None else offset
    missing = (np.nan,) * 3
    return np.array(
        [
            missing if r.rotation is None else angles_of(FACING_CAMERA.T @ r.rotation @ offset)
            for r in results
        ]
    )


def errors(results, truth, remove_offset=True):
    """Return each frame's angle errors, after removing one constant head-frame rotation."""
    pairs = [(r, t) for r, t in zip(results, truth, strict=True) if r.rotation is not None]
    offset = None
    if remove_offset and pairs:
        offset = (
            Rotation.from_matrix([r.rotation.T @ t.rotation for r, t in pairs]).mean().as_matrix()
        )
    return angles(results, offset) - [pose.head_angles_deg for pose in truth]


def error(results, truth):
    return np.nanmean(np.abs(errors(results, truth)))


def held(results, truth):
    """Return the share of all frames that are reported and within 10° on every axis."""
    return (np.abs(errors(results, truth)) < 10).all(axis=1).mean()


def position_error(results, truth):
    """Return the mean error of position, as a share of the distance."""
    pairs = [(r.face.camera_from_head, t) for r, t in zip(results, truth, strict=True) if r.face]
    norm = np.linalg.norm
    return np.mean([norm(p.translation - t.translation) / norm(t.translation) for p, t in pairs])


def found(results):
    return np.mean([r.rotation is not None for r in results])


def jitter(results):
    """Return the median absolute second difference of the three angles."""
    return np.nanmedian(np.abs(np.diff(angles(results), 2, axis=0)))


def mean_ms(results):
    return 1e3 * np.mean([r.cpu_s for r in results])


def median_ms(results):
    return 1e3 * np.median([r.cpu_s for r in results])


def landmark_distance(results, reference):
    """Return the mean distance from another's landmarks, as a share of the eyes' outer width."""
    pairs = [(r.pixels, o.pixels) for r, o in zip(results, reference, strict=True)]
    return np.mean(
        [
            np.nanmean(np.linalg.norm(ours - theirs, axis=1))
            / np.linalg.norm(theirs[33] - theirs[263])
            for ours, theirs in pairs
            if ours is not None and theirs is not None
        ]
    )


def squared_distances(results, truth):
    """Return each face's Mahalanobis distances squared, for position and for rotation."""
    distances = []
    for result, true in zip(results, truth, strict=True):
        if result.face:
            pose, covariance = result.face.camera_from_head, result.face.covariance
            shift = pose.translation - true.translation
            turn = Rotation.from_matrix(pose.rotation @ true.rotation.T).as_rotvec()
            blocks = ((shift, covariance[:3, :3]), (turn, covariance[3:, 3:]))
            distances.append([miss @ np.linalg.solve(block, miss) for miss, block in blocks])
    return np.array(distances).reshape(-1, 2)


def print_table(title, header, rows):
    """Print a Markdown table."""
    lines = [list(map(str, line)) for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n## {title}\n")
    for line in lines:
        print("| " + " | ".join(map(str.ljust, line, widths)) + " |", flush=True)
