"""The texture node: heads and their image in, and each face's texture map out."""

from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.media.frame import Frame, Stopwatch
from face_tracking_ros.messages.heads import Heads
from face_tracking_ros.messages.textures import Textures
from face_tracking_ros.ros.expression_topics import TEXTURES
from face_tracking_ros.ros.image_input import HeadsWithImages
from face_tracking_ros.ros.node import SuiteNode
from face_tracking_ros.ros.topics import image_topic
from face_tracking_ros.settings.texture import TextureSettings
from face_tracking_ros.texture import TextureMapper
from face_tracking_ros.texture.sheet import contact_sheet


class TextureNode(SuiteNode):
    """Maps faces while someone listens."""

    SETTINGS = (TextureSettings,)

    def connect(self) -> None:
        self._textures = self.output(TEXTURES)
        self._sheet = self.output(image_topic("texture_image"), qos=1)
        HeadsWithImages(self, self._on_heads, lambda: self._textures.wanted or self._sheet.wanted)
        self._stopwatch = Stopwatch()

    def configure(self) -> None:
        settings = self.settings[TextureSettings]
        self._mapper = TextureMapper(settings.model_dir, settings.stills)

    def activate(self) -> None:
        self._mapper.reset()

    def cleanup(self) -> None:
        del self._mapper

    def _on_heads(self, heads: Heads, image: Image) -> None:
        stamp_s = self._stopwatch.seconds(heads.stamp_ns)
        textures = self._mapper.update(image, stamp_s, heads.faces, heads.camera)
        self._textures.send(Textures(heads.stamp_ns, heads.frame_id, textures))
        if self._sheet.wanted:
            self._sheet.send(
                Frame(contact_sheet(textures), heads.stamp_ns, frame_id=heads.frame_id)
            )
