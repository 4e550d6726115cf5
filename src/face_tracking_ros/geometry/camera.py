"""The camera's intrinsics and lens."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.arrays import Floats

MAX_SIDE_PX = 8192
"""The widest or tallest image that is taken: above 8K video."""

LENS_COEFFICIENTS = {"plumb_bob": 5, "rational_polynomial": 8, "equidistant": 4}
"""The lens models of sensor_msgs/CameraInfo, and how many coefficients each has."""

# OpenCV's default of five iterations is a pixel or more off at the edge of a wide lens.
_UNTIL_EXACT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-4)


@dataclass(frozen=True)
class Camera:
    """A pinhole camera with a lens. Lengths are in pixels; a pixel's centre is a whole number."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    lens: str = "plumb_bob"
    distortion: tuple[float, ...] = ()
    """The lens's coefficients in OpenCV's order. Those left out are zero."""
    calibrated: bool = True

    def __post_init__(self) -> None:
        if self.width <= 0 or self.height <= 0:
            raise InputError(f"the camera's image size is {self.width}x{self.height}")
        if not all(map(math.isfinite, (self.fx, self.fy, self.cx, self.cy, *self.distortion))):
            raise InputError("the camera's calibration holds a value that is not finite")
        if self.fx <= 0 or self.fy <= 0:
            raise InputError(f"the focal length must be positive, not {self.fx:g}, {self.fy:g}")
        if self.lens not in LENS_COEFFICIENTS:
            known = ", ".join(LENS_COEFFICIENTS)
            raise InputError(f"the distortion model {self.lens!r} is not one of {known}")
        if any(self.distortion[LENS_COEFFICIENTS[self.lens] :]):
            raise InputError(
                f"{self.lens} has {LENS_COEFFICIENTS[self.lens]} distortion coefficients,"
                f" not {len(self.distortion)}"
            )

    @classmethod
    def guess(cls, width: int, height: int) -> "Camera":
        """Return a typical webcam, which sees 53° along its longer side."""
        focal = float(max(width, height))
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2, calibrated=False)

    def resized(self, width: int, height: int) -> "Camera":
        """Return this camera for its images scaled to another size."""
        if (width, height) == (self.width, self.height):
            return self
        across, down = width / self.width, height / self.height
        return replace(
            self,
            width=width,
            height=height,
            fx=self.fx * across,
            fy=self.fy * down,
            cx=(self.cx + 0.5) * across - 0.5,
            cy=(self.cy + 0.5) * down - 0.5,
        )

    def fitted(self, width: int, height: int) -> "Camera":
        """Return this camera in a mode of another size.

        For another shape, cameras keep their pixels square and cut the picture about its middle.
        """
        scale = max(width / self.width, height / self.height)
        whole = self.resized(round(scale * self.width), round(scale * self.height))
        cx, cy = whole.cx - (whole.width - width) / 2, whole.cy - (whole.height - height) / 2
        return replace(whole, width=width, height=height, cx=cx, cy=cy)

    @cached_property
    def matrix(self) -> Floats:
        """K, of shape (3, 3)."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], float)

    @cached_property
    def packed(self) -> Floats:
        """For compiled code: fx, fy, cx, cy, the lens (0 none, 1 radial, 2 fisheye), 8 terms."""
        lens = 2 if self.lens == "equidistant" else int(any(self.distortion))
        terms = (*self.distortion, *[0.0] * 8)[:8]
        return np.array([self.fx, self.fy, self.cx, self.cy, lens, *terms], float)

    def rays(self, pixels: Floats) -> Floats:
        """Return x/z and y/z of the rays through pixels of shape (n, 2)."""
        lens, terms = self.packed[4], self.packed[5:]
        if not lens:
            return (pixels - self.packed[2:4]) / self.packed[:2]
        points = np.ascontiguousarray(pixels, float).reshape(-1, 1, 2)
        if self.lens == "equidistant":
            rays = cv2.fisheye.undistortPoints(points, self.matrix, terms[:4])
        elif hasattr(cv2, "undistortPointsIter"):  # OpenCV 5 merged it into undistortPoints
            same = np.eye(3)
            rays = cv2.undistortPointsIter(points, self.matrix, terms, same, same, _UNTIL_EXACT)
        else:
            rays = cv2.undistortPoints(points, self.matrix, terms, criteria=_UNTIL_EXACT)
        return np.asarray(rays, float).reshape(-1, 2)
