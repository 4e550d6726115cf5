"""Reads facial expressions from textures, and adapts to each person. `Recogniser` is the facade."""

from face_tracking_ros.expression.expression import UNKNOWN, Expression
from face_tracking_ros.expression.recogniser import Recogniser

__all__ = ["UNKNOWN", "Expression", "Recogniser"]
