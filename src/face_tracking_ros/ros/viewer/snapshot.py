"""What the page shows of one image. It is drawn only when a browser asks, off the nodes' thread."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from face_tracking_ros.expression import Expression
from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.geometry.mesh import Mesh
from face_tracking_ros.media.overlay import PERSON_COLOURS, draw_overlay
from face_tracking_ros.messages.heads import Heads
from face_tracking_ros.texture import Texture
from face_tracking_ros.tracking.face import Face

# About as wide as the page shows it, so that a 4K camera costs no more than a webcam.
_MOST_SIDE_PX = 960
# On a smaller image the mesh's lines would hide the face.
_LEAST_SIDE_PX = 640
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 85)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """An image and its heads, with each face's texture and expression by id."""

    heads: Heads
    image: Image
    mesh: Mesh
    textures: Mapping[int, Texture]
    expressions: Mapping[int, Expression]

    def describe(self) -> dict[str, Any]:
        """Return it as values for JSON."""
        height, width = self.image.shape[:2]
        return {
            "video": _data_url(self._overlay()),
            "size": f"{width}×{height}",
            "faces": [self._describe_face(face) for face in self.heads.faces],
        }

    def _overlay(self) -> Image:
        image, faces = self.image, self.heads.faces
        longest = max(image.shape[:2])
        if (scale := min(max(longest, _LEAST_SIDE_PX), _MOST_SIDE_PX) / longest) != 1:
            size = [max(round(side * scale), 1) for side in image.shape[1::-1]]
            image = np.asarray(cv2.resize(image, size), np.uint8)
            faces = [replace(face, box=tuple(np.multiply(face.box, scale))) for face in faces]
        captions = {key: each.caption for key, each in self.expressions.items()}
        return draw_overlay(image, faces, self.heads.camera, self.mesh, captions)

    def _describe_face(self, face: Face) -> dict[str, Any]:
        texture, expression = self.textures.get(face.id), self.expressions.get(face.id)
        return {
            "id": face.id,
            "colour": PERSON_COLOURS[face.id % len(PERSON_COLOURS)],
            "angles": face.camera_from_head.head_angles_deg,
            "distance": float(np.linalg.norm(face.camera_from_head.translation)),
            "confidence": float(face.confidence),
            "texture": texture and _data_url(texture.image),
            "expression": expression
            and {
                "label": expression.label,
                "reason": expression.reason,
                "labels": expression.labels,
                "probabilities": expression.probabilities.tolist(),
            },
        }


def _data_url(image: Image) -> str:
    jpeg = cv2.imencode(".jpg", image, _JPEG)[1]
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"
