"""The demo's own node: it shows the poses in the terminal and writes the overlay video."""

from collections.abc import Mapping
from typing import Any

from rich.live import Live
from rich.table import Column, Table

from face_tracking_ros.errors import FaceTrackingError
from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.geometry.wfm import load_mesh
from face_tracking_ros.media.frame import Stopwatch
from face_tracking_ros.media.overlay import draw_overlay
from face_tracking_ros.media.video_writer import VideoWriter
from face_tracking_ros.messages.expressions import Expressions
from face_tracking_ros.messages.heads import Heads
from face_tracking_ros.ros.expression_topics import EXPRESSIONS
from face_tracking_ros.ros.handover import Handover
from face_tracking_ros.ros.image_input import HeadsWithImages
from face_tracking_ros.ros.node import SuiteNode

_ANGLES = ("yaw", "pitch", "roll")
# A character a degree, each way: it fits 80 columns.
_GAUGE_DEG = 22
# How often the display changes on a terminal, and how often a line is added to a log.
_REDRAW_S, _LINE_S = 0.1, 0.5


class DemoDisplay(SuiteNode):
    """Comes last in its process, so that each image's expressions reach it before its heads."""

    def __init__(
        self,
        name: str,
        handover: Handover,
        overrides: Mapping[str, Any],
        *,
        video: VideoWriter,
        live: Live,
        seconds: float,
    ) -> None:
        self._video, self._live, self._seconds = video, live, seconds
        super().__init__(name, handover, overrides)

    def connect(self) -> None:
        self._mesh, self._stopwatch = load_mesh(""), Stopwatch()
        self._captions: dict[int, str] = {}
        self._show_at_s = 0.0
        self.receive(EXPRESSIONS, self._on_expressions, monitored=False)
        HeadsWithImages(self, self._on_image, when=lambda: not self.finished.done())

    def _on_expressions(self, found: Expressions) -> None:
        self._captions = {each.face_id: each.caption for each in found.expressions}

    def _on_image(self, heads: Heads, image: Image) -> None:
        time_s = self._stopwatch.seconds(heads.stamp_ns)
        if time_s >= self._seconds:
            self.finished.set_result(None)
            return
        overlay = draw_overlay(image, heads.faces, heads.camera, self._mesh, self._captions)
        try:
            self._video.write(overlay, time_s)
        except FaceTrackingError as error:
            self.finished.set_exception(error)
        if time_s >= self._show_at_s:
            self._show(heads, time_s)

    def _show(self, heads: Heads, time_s: float) -> None:
        rows = [("time", f"{time_s:4.1f} s", "")]
        for face in heads.faces[:1]:
            pose = face.camera_from_head
            angles = zip(_ANGLES, pose.head_angles_deg, strict=True)
            rows += [(name, f"{value:+5.1f}°", _gauge(value)) for name, value in angles]
            rows.append(("distance", f"{pose.translation[2]:.2f} m", ""))
            rows.append(("expression", self._captions.get(face.id, ""), ""))
        if self._live.console.is_terminal:
            table = Table("", Column(justify="right", width=14), "", box=None, show_header=False)
            for row in rows:
                table.add_row(*row)
            self._live.update(table, refresh=True)
            self._show_at_s = time_s + _REDRAW_S
        else:
            print("  ".join(f"{name} {value}" for name, value, _ in rows), flush=True)
            self._show_at_s = time_s + _LINE_S


def _gauge(angle_deg: float) -> str:
    place = _GAUGE_DEG + max(-_GAUGE_DEG, min(round(angle_deg), _GAUGE_DEG))
    return f"[dim]{'─' * place}[/][cyan]●[/][dim]{'─' * (2 * _GAUGE_DEG - place)}[/]"
