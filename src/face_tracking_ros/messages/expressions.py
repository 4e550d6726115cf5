"""The expressions in one image, as ExpressionArray."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from face_tracking_ros.errors import InputError
from face_tracking_ros.expression.expression import Expression
from face_tracking_ros.media.image_messages import stamp_ns
from face_tracking_ros.messages.standard import Make, Message, header_message
from face_tracking_ros.texture.chart import built_in_chart


@dataclass(frozen=True, eq=False)
class Expressions:
    """What the recogniser read in one image. All of them have the same labels."""

    stamp_ns: int
    frame_id: str
    expressions: Sequence[Expression]


def expressions_message(make: Make, expressions: Expressions) -> Message:
    """Return a face_tracking_ros/ExpressionArray."""
    faces = expressions.expressions
    return make(
        "face_tracking_ros/msg/ExpressionArray",
        header=header_message(make, expressions.stamp_ns, expressions.frame_id),
        faces=[_expression_message(make, face) for face in faces],
        labels=list(faces[0].labels) if faces else [],
        action_unit_names=list(built_in_chart().mesh.animation_names),
    )


def expressions_from(message: Message) -> Expressions:
    """Read an ExpressionArray, or raise InputError."""
    header, sizes = message.header, (len(message.labels), len(message.action_unit_names))
    faces = [_expression_from(face, tuple(message.labels)) for face in message.faces]
    for face in faces:
        parts = face.probabilities, face.action_units
        if tuple(map(len, parts)) != sizes or not np.isfinite(np.concatenate(parts)).all():
            raise InputError(f"face {face.face_id} needs one finite value for each label and unit")
    return Expressions(stamp_ns(header), header.frame_id, faces)


def _expression_message(make: Make, expression: Expression) -> Message:
    return make(
        "face_tracking_ros/msg/FaceExpression",
        id=int(expression.face_id),
        label=expression.label,
        probability=expression.probability,
        probabilities=np.asarray(expression.probabilities, np.float32),
        reason=expression.reason,
        action_units=np.asarray(expression.action_units, np.float32),
        reference=expression.reference,
        adaptation=expression.adaptation,
        adapted_seconds=float(expression.adapted_s),
    )


def _expression_from(face: Message, labels: tuple[str, ...]) -> Expression:
    return Expression(
        face_id=face.id,
        label=face.label,
        labels=labels,
        probabilities=np.array(face.probabilities, float),
        action_units=np.array(face.action_units, float),
        reference=face.reference,
        adaptation=face.adaptation,
        adapted_s=face.adapted_seconds,
        reason=face.reason,
    )
