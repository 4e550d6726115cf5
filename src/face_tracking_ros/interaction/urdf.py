"""Reads the neck's joints from the robot's URDF, so that no axis, sign or limit is a guess."""

import math
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np

from face_tracking_ros.errors import InputError, SettingError
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.pose import Pose, rotation_from_angles
from face_tracking_ros.settings.gaze import NeckSettings

_TURNING = ("revolute", "continuous")


@dataclass(frozen=True, eq=False)
class Joint:
    """A joint that turns. Angles are in radians."""

    name: str
    parent: str
    child: str
    """With `parent`, the links' TF frames."""
    at_zero: Floats
    """(3, 3): the rotation `parent_from_child` at position zero."""
    axis: Floats
    """A unit vector in the child link, through its origin."""
    lower: float
    upper: float
    speed: float

    def position(self, parent_from_child: Pose) -> float:
        """Return the position that gives this transform."""
        turn = self.at_zero.T @ parent_from_child.rotation
        skew = turn - turn.T
        sine = self.axis @ (skew[2, 1], skew[0, 2], skew[1, 0])
        return self.unwrapped(math.atan2(sine, np.trace(turn) - 1))

    def unwrapped(self, angle: float) -> float:
        """Return the same direction, within half a turn of the middle of the joint's range."""
        middle = (self.lower + self.upper) / 2
        return middle + math.remainder(angle - middle, math.tau)


def read_joints(urdf: str | bytes, settings: NeckSettings) -> list[Joint]:
    """Return the joints that the settings name, from the body outwards, with their limits."""
    try:
        elements = {each.get("name", ""): each for each in fromstring(urdf).findall("joint")}
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"the URDF is not valid XML: {error}") from error
    turning = [name for name, each in elements.items() if each.get("type") in _TURNING]
    joints = []
    for name, range_deg in settings.ranges_deg.items():
        if name not in turning:
            known = ", ".join(turning) or "none"
            raise SettingError(f"the URDF has no turning joint {name!r}; it has {known}")
        joints.append(_joint(name, elements[name], range_deg, settings.max_speed_deg_s))
    parents = {_link(each, "child"): _link(each, "parent") for each in elements.values()}
    joints.sort(key=lambda joint: len(_ancestry(joint.child, parents)))
    if joints and joints[0].child not in _ancestry(joints[-1].child, parents):
        first, last = joints[0].name, joints[-1].name
        raise SettingError(f"{first!r} and {last!r} are not one neck: neither carries the other")
    prefix = settings.urdf_frame_prefix
    return [
        replace(each, parent=prefix + each.parent, child=prefix + each.child) for each in joints
    ]


def _joint(name: str, element: Element, range_deg: tuple[float, float], speed: float) -> Joint:
    def numbers(tag: str, attribute: str, default: str) -> list[float]:
        found = element.find(tag)
        text = default if found is None else found.get(attribute, default)
        try:
            values = [float(word) for word in text.split()]
        except ValueError:
            values = []
        if len(values) != len(default.split()) or not all(map(math.isfinite, values)):
            raise InputError(f"the URDF joint {name!r} has the {tag} {attribute} {text!r}")
        return values

    lower, upper = map(math.radians, range_deg)
    if element.get("type") == "revolute":
        lower = max(lower, *numbers("limit", "lower", "0"))
        upper = min(upper, *numbers("limit", "upper", "0"))
    if lower >= upper:
        raise SettingError(f"the limits of {name!r}, in the URDF and the settings, leave no range")
    (rated,) = numbers("limit", "velocity", "0")
    axis = np.array(numbers("axis", "xyz", "1 0 0"))
    if not axis.any():
        raise InputError(f"the URDF joint {name!r} has an axis of zeros")
    roll, pitch, yaw = map(math.degrees, numbers("origin", "rpy", "0 0 0"))
    return Joint(
        name=name,
        parent=_link(element, "parent"),
        child=_link(element, "child"),
        at_zero=rotation_from_angles(yaw, pitch, roll),
        axis=axis / np.linalg.norm(axis),
        lower=lower,
        upper=upper,
        # Exporters from CAD write zero where no speed was entered.
        speed=min(math.radians(speed), rated if rated > 0 else math.inf),
    )


def _link(joint: Element, role: str) -> str:
    found = joint.find(role)
    return "" if found is None else found.get("link", "")


def _ancestry(link: str, parents: dict[str, str]) -> list[str]:
    links = [link]
    while (parent := parents.get(links[-1])) and parent not in links:
        links.append(parent)
    return links
