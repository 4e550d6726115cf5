"""Texture maps: each tracked face, free of its pose and of its geometric motion."""

from face_tracking_ros.texture.mapper import TextureMapper
from face_tracking_ros.texture.texture import Texture

__all__ = ["Texture", "TextureMapper"]
