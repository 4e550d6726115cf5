"""The textures of one image, as FaceTextureArray."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from face_tracking_ros.errors import InputError
from face_tracking_ros.media.image_messages import decode_image, stamp_ns
from face_tracking_ros.messages.standard import Make, Message, header_message, image_message
from face_tracking_ros.texture.chart import SIZE, built_in_chart
from face_tracking_ros.texture.texture import Texture

# No face or movement comes near these, and a larger value would spoil a person's reference.
_LARGEST_SHAPE_M, _LARGEST_UNIT = 1.0, 100.0


@dataclass(frozen=True, eq=False)
class Textures:
    """What the mapper made of one image."""

    stamp_ns: int
    frame_id: str
    textures: Sequence[Texture]


def textures_message(make: Make, textures: Textures) -> Message:
    """Return a face_tracking_ros/FaceTextureArray."""
    header = header_message(make, textures.stamp_ns, textures.frame_id)
    return make(
        "face_tracking_ros/msg/FaceTextureArray",
        header=header,
        faces=[_texture_message(make, header, texture) for texture in textures.textures],
        animation_unit_names=list(built_in_chart().mesh.animation_names),
    )


def textures_from(message: Message) -> Textures:
    """Read a FaceTextureArray, or raise InputError."""
    header = message.header
    return Textures(stamp_ns(header), header.frame_id, [_texture_from(f) for f in message.faces])


def _texture_message(make: Make, header: Message, texture: Texture) -> Message:
    yaw, pitch = map(math.radians, texture.view_deg)
    return make(
        "face_tracking_ros/msg/FaceTexture",
        id=int(texture.face_id),
        image=image_message(make, header, texture.image),
        confidence=image_message(make, header, np.rint(255 * texture.confidence).astype(np.uint8)),
        animation_units=np.asarray(texture.animation, np.float32),
        shape=np.asarray(texture.shape, np.float32).ravel(),
        view_yaw=yaw,
        view_pitch=pitch,
        pupil_distance=float(texture.pupil_distance_px),
        presence=float(texture.presence),
        measured=bool(texture.measured),
        resumed=bool(texture.resumed),
    )


def _texture_from(face: Message) -> Texture:
    mesh = built_in_chart().mesh
    image, confidence = decode_image(face.image), decode_image(face.confidence)
    animation, shape = np.array(face.animation_units, np.float32), np.array(face.shape, np.float32)
    sizes = (image.shape[:2], confidence.shape, len(animation), len(shape))
    if sizes != ((SIZE, SIZE), (SIZE, SIZE), len(mesh.animation_names), mesh.vertices.size):
        raise InputError(f"the texture of face {face.id} is not on the {SIZE}x{SIZE} built-in mesh")
    numbers = (face.view_yaw, face.view_pitch, face.pupil_distance, face.presence)
    in_range = np.abs(shape).max() < _LARGEST_SHAPE_M and np.abs(animation).max() < _LARGEST_UNIT
    if not (in_range and all(map(math.isfinite, numbers))):
        raise InputError(f"the texture of face {face.id} holds a value that is out of range")
    return Texture(
        face_id=face.id,
        image=image,
        confidence=(confidence / 255).astype(np.float32),
        animation=animation,
        shape=shape.reshape(-1, 3),
        view_deg=(math.degrees(face.view_yaw), math.degrees(face.view_pitch)),
        pupil_distance_px=face.pupil_distance,
        presence=face.presence,
        measured=face.measured,
        resumed=face.resumed,
    )
