"""Drawing tracked faces on their image."""

import unicodedata
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Image, Indices
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.mesh import Mesh
from face_tracking_ros.geometry.warping import project
from face_tracking_ros.tracking.face import Face

PERSON_COLOURS = ("#38bdf8", "#fbbf24", "#34d399", "#f472b6", "#a78bfa", "#fb923c")
"""By face id, here and in reports."""

_AXES_M = np.vstack([np.zeros(3), 0.07 * np.eye(3)])
_AXIS_COLOURS = ((60, 60, 255), (80, 220, 60), (255, 130, 50))  # Red, green and blue, as in RViz.
_MESH_OPACITY = 0.55  # Lets the expression show through.
_SHIFT = 4  # Lines are placed to a sixteenth of a pixel, or a still face would seem to shiver.
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw_overlay(
    image: Image,
    faces: Sequence[Face],
    camera: Camera,
    mesh: Mesh,
    captions: Mapping[int, str] | None = None,
) -> Image:
    """Return a BGR copy with each face's mesh, axes, id, angles and caption (by its id)."""
    canvas = np.repeat(image[..., None], 3, 2) if image.ndim == 2 else image.copy()
    camera = camera.resized(image.shape[1], image.shape[0])
    unit = max(max(image.shape[:2]) / 800, 0.75)
    for face in faces:
        colour = tuple(bytes.fromhex(PERSON_COLOURS[face.id % len(PERSON_COLOURS)][1:]))[::-1]
        _draw_mesh(canvas, face, camera, mesh, colour, max(int(unit * 0.7), 1))
        origin, *tips = _fixed_point(project(_AXES_M, face.camera_from_head, camera)).tolist()
        for tip, axis_colour in zip(tips[::-1], _AXIS_COLOURS[::-1], strict=True):
            cv2.line(canvas, origin, tip, axis_colour, round(2 * unit), cv2.LINE_AA, _SHIFT)
        yaw, pitch, roll = map(round, face.camera_from_head.head_angles_deg)
        title = f"#{face.id}  {(captions or {}).get(face.id, '')}"
        lines = title.strip(), f"yaw {yaw:+d}  pitch {pitch:+d}  roll {roll:+d}"
        _draw_label(canvas, face.box, lines, colour, unit)
    return canvas


def _fixed_point(pixels: Floats) -> Indices:
    return np.asarray(np.rint(np.nan_to_num(pixels).clip(-2e4, 2e4) * (1 << _SHIFT)), np.int32)


def _draw_mesh(
    canvas: Image, face: Face, camera: Camera, mesh: Mesh, colour: tuple[int, ...], thickness: int
) -> None:
    left, top, width, height = map(int, face.box)
    left, top = max(left - 2, 0), max(top - 2, 0)
    region = canvas[top : top + height + 6, left : left + width + 6]
    if not region.size:
        return
    pixels = project(face.vertices, face.camera_from_head, camera) - (left, top)
    corners = pixels[mesh.triangles]
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    # Triangles are anticlockwise from outside, and the image's y axis points down.
    visible = first[:, 0] * second[:, 1] <= first[:, 1] * second[:, 0]
    lines = region.copy()
    outlines = list(_fixed_point(corners[visible]))
    cv2.polylines(lines, outlines, True, colour, thickness, cv2.LINE_AA, _SHIFT)
    region[:] = cv2.addWeighted(lines, _MESH_OPACITY, region, 1 - _MESH_OPACITY, 0)


def _draw_label(
    canvas: Image,
    box: tuple[float, float, float, float],
    lines: Sequence[str],
    colour: tuple[int, ...],
    unit: float,
) -> None:
    # The font has only ASCII.
    lines = [
        unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode() for text in lines
    ]
    scale, weight, pad, pitch = 0.45 * unit, max(int(unit), 1), round(5 * unit), round(17 * unit)
    # Sized for the longest angles, so that the label keeps still as they change.
    widest = (*lines, "yaw +00  pitch +00  roll +00")
    width = max(cv2.getTextSize(text, _FONT, scale, weight)[0][0] for text in widest) + 2 * pad
    height = pitch * len(lines) + pad
    left = max(min(round(box[0] + (box[2] - width) / 2), canvas.shape[1] - width), 0)
    top = max(min(round(box[1] + box[3]) + 2 * pad, canvas.shape[0] - height), 0)
    canvas[top : top + height, left : left + width] //= 4
    for row, (text, ink) in enumerate(zip(lines, (colour, (255, 255, 255)), strict=True), 1):
        corner = left + pad, top + row * pitch - pad // 2
        cv2.putText(canvas, text, corner, _FONT, scale, ink, weight, cv2.LINE_AA)
