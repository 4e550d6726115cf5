"""The viewer node. It subscribes to nothing while no page is open."""

from typing import Any

from face_tracking_ros.errors import SettingError
from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.geometry.wfm import load_mesh
from face_tracking_ros.media.frame import NS_PER_S
from face_tracking_ros.messages.expressions import Expressions
from face_tracking_ros.messages.heads import Heads
from face_tracking_ros.messages.textures import Textures
from face_tracking_ros.ros.expression_topics import EXPRESSIONS, TEXTURES
from face_tracking_ros.ros.image_input import HeadsWithImages
from face_tracking_ros.ros.node import SuiteNode
from face_tracking_ros.ros.viewer.estimator_switch import EstimatorSwitch
from face_tracking_ros.ros.viewer.feed import Feed
from face_tracking_ros.ros.viewer.server import PageServer
from face_tracking_ros.ros.viewer.snapshot import Snapshot
from face_tracking_ros.settings.viewer import ViewerSettings

# From other processes, a texture or expression comes a frame or two after its image.
_MATCH_NS = NS_PER_S // 2


class ViewerNode(SuiteNode):
    """Serves the live page while it is active."""

    SETTINGS = (ViewerSettings,)

    def connect(self) -> None:
        self._feed, self._switch = Feed(), EstimatorSwitch(self)
        self._server: PageServer | None = None
        self._forget()
        HeadsWithImages(self, self._on_image, when=self._watched)
        self.receive(TEXTURES, self._on_textures, when=self._watched, monitored=False)
        self.receive(EXPRESSIONS, self._on_expressions, when=self._watched, monitored=False)
        self.on_refresh(self._on_refresh)

    def configure(self) -> None:
        self._mesh = load_mesh(self.settings[ViewerSettings].mesh)

    def reconfigure(self, changed: set[str]) -> None:
        self.configure()
        if "view_port" in changed and self.active:
            self.deactivate()
            self.activate()

    def activate(self) -> None:
        port = self.settings[ViewerSettings].view_port
        try:
            self._server = PageServer(port, self._state_after, self._switch.choose)
        except OSError as error:
            self.get_logger().warning(f"cannot use port {port}: {error.strerror}")
            self._server = PageServer(0, self._state_after, self._switch.choose)
        self.health.details["page"] = self._server.url
        self.get_logger().info(f"the live page is at {self._server.url}")

    def deactivate(self) -> None:
        if self._server:
            self._server.close()
        self._forget()

    def _watched(self) -> bool:
        return self._feed.watched

    def _forget(self) -> None:
        self._feed.clear()
        self._textures: Textures | None = None
        self._expressions: Expressions | None = None
        self._notice = ""

    def _on_refresh(self) -> None:
        if self._feed.watched:
            self._notice = self.trouble()
            self._switch.poll()
        else:
            self._forget()

    def _on_textures(self, textures: Textures) -> None:
        self._textures = textures

    def _on_expressions(self, expressions: Expressions) -> None:
        self._expressions = expressions

    def _on_image(self, heads: Heads, image: Image) -> None:
        if any(len(face.vertices) != len(self._mesh.vertices) for face in heads.faces):
            raise SettingError("the heads have another mesh: give this node the tracker's `mesh`")
        textures, expressions = {}, {}
        if self._textures and abs(self._textures.stamp_ns - heads.stamp_ns) <= _MATCH_NS:
            textures = {each.face_id: each for each in self._textures.textures}
        if self._expressions and abs(self._expressions.stamp_ns - heads.stamp_ns) <= _MATCH_NS:
            expressions = {each.face_id: each for each in self._expressions.expressions}
        snapshot = Snapshot(heads, image, self._mesh, textures, expressions)
        self._feed.put(snapshot, self.health.age_s(heads.stamp_ns))

    def _state_after(self, number: int) -> dict[str, Any]:
        return self._feed.after(number) | {
            "namespace": self.prefix,
            "notice": self._notice,
            "estimator": self._switch.current,
            "estimators": self._switch.names,
        }
