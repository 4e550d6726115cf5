"""Where heads point, as HeadGazeArray, HeadGesture and the point to look at."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.interaction.audience import Gaze
from face_tracking_ros.interaction.gestures import Gesture
from face_tracking_ros.messages.standard import Make, Message, header_message


@dataclass(frozen=True, eq=False)
class Gazes:
    """Where every head in one image points."""

    stamp_ns: int
    frame_id: str
    """The camera's optical frame."""
    gazes: Sequence[Gaze]

    def header(self, make: Make) -> Message:
        """Return the image's std_msgs/Header."""
        return header_message(make, self.stamp_ns, self.frame_id)


def gazes_message(make: Make, gazes: Gazes) -> Message:
    """Return a face_tracking_ros/HeadGazeArray."""
    return make(
        "face_tracking_ros/msg/HeadGazeArray",
        header=gazes.header(make),
        gazes=[_gaze_message(make, gaze) for gaze in gazes.gazes],
    )


def gesture_message(make: Make, header: Message, face_id: int, gesture: Gesture) -> Message:
    """Return a face_tracking_ros/HeadGesture."""
    return make(
        "face_tracking_ros/msg/HeadGesture",
        header=header,
        id=face_id,
        kind=gesture.kind,
        duration=gesture.end_s - gesture.start_s,
        amplitude=math.radians(gesture.amplitude_deg),
    )


def target_message(make: Make, header: Message, gaze: Gaze) -> Message:
    """Return the point between a person's eyes as a geometry_msgs/PointStamped."""
    point = _triple(make, "Point", gaze.origin)
    return make("geometry_msgs/msg/PointStamped", header=header, point=point)


def _gaze_message(make: Make, gaze: Gaze) -> Message:
    return make(
        "face_tracking_ros/msg/HeadGaze",
        id=gaze.id,
        origin=_triple(make, "Point", gaze.origin),
        direction=_triple(make, "Vector3", gaze.direction),
        off_axis=math.radians(gaze.off_axis_deg),
        facing_robot=gaze.facing_robot,
        facing_duration=gaze.facing_s,
        faced_frame=gaze.faced_target,
        attended=gaze.attended,
    )


def _triple(make: Make, kind: str, values: Floats) -> Message:
    x, y, z = values.tolist()
    return make(f"geometry_msgs/msg/{kind}", x=x, y=y, z=z)
