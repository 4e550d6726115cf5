"""The expression node: textures in, and each face's expression out."""

from pathlib import Path

from face_tracking_ros.errors import InputError
from face_tracking_ros.expression.facs import NEUTRAL
from face_tracking_ros.expression.profile import load_profile
from face_tracking_ros.learning.pipeline import open_recogniser
from face_tracking_ros.media.frame import Stopwatch
from face_tracking_ros.messages.expressions import Expressions
from face_tracking_ros.messages.standard import Message
from face_tracking_ros.messages.textures import Textures
from face_tracking_ros.ros.expression_topics import EXPRESSIONS, TEXTURES
from face_tracking_ros.ros.node import SuiteNode
from face_tracking_ros.settings.expression import ExpressionSettings
from face_tracking_ros.settings.texture import TextureSettings
from face_tracking_ros.settings.tracker import TrackerSettings
from face_tracking_ros.srv import ChooseFace, FreezeFace, ProfileFile, TeachLabel


class ExpressionNode(SuiteNode):
    """Reads faces even while nobody listens, since it must see people at rest to know them."""

    SETTINGS = (ExpressionSettings, TextureSettings)

    def connect(self) -> None:
        self._expressions = self.output(EXPRESSIONS)
        self.receive(TEXTURES, self._on_textures)
        self.serve(ChooseFace, "~/reset", self._reset)
        self.serve(ChooseFace, "~/set_neutral", lambda request: self._teach(request, NEUTRAL))
        self.serve(TeachLabel, "~/teach", lambda request: self._teach(request, request.label))
        self.serve(FreezeFace, "~/freeze", self._freeze)
        self.serve(ProfileFile, "~/save_profile", self._save)
        self.serve(ProfileFile, "~/load_profile", self._load)
        self._stopwatch = Stopwatch()

    def configure(self) -> None:
        shared = self.settings[TextureSettings]
        tracker = TrackerSettings(model_dir=shared.model_dir, stills=shared.stills)
        self._recogniser = open_recogniser(tracker, self.settings[ExpressionSettings])

    def reconfigure(self, changed: set[str]) -> None:
        if changed == {"adapt"}:  # what people have taught is kept
            self._recogniser.set_adapt(self.settings[ExpressionSettings].adapt)
        else:
            self.configure()

    def cleanup(self) -> None:
        del self._recogniser

    def _on_textures(self, textures: Textures) -> None:
        stamp_s = self._stopwatch.seconds(textures.stamp_ns)
        expressions = self._recogniser.update(textures.textures, stamp_s)
        self._expressions.send(Expressions(textures.stamp_ns, textures.frame_id, expressions))

    def _face(self, request: Message) -> int:
        if request.id != request.MAIN_FACE:
            return int(request.id)
        if not self._recogniser.present:
            raise InputError("there is no face in view")
        return self._recogniser.present[0]

    def _reset(self, request: Message) -> str:
        face = self._face(request)
        self._recogniser.reset(face)
        return f"forgot face {face}"

    def _teach(self, request: Message, label: str) -> str:
        face = self._face(request)
        self._recogniser.teach(face, label)
        return f"this is how face {face} shows {label}"

    def _freeze(self, request: Message) -> str:
        face = self._face(request)
        self._recogniser.person(face).frozen = request.frozen
        return f"face {face} is {'frozen' if request.frozen else 'no longer frozen'}"

    def _save(self, request: Message) -> str:
        face, path = self._face(request), _path(request)
        self._recogniser.person(face).profile().save(path)
        return f"saved face {face} as {path}"

    def _load(self, request: Message) -> str:
        face, path = self._face(request), _path(request)
        self._recogniser.give(face, load_profile(path))
        return f"face {face} has the profile {path}"


def _path(request: Message) -> Path:
    if not request.path:
        raise InputError("the path is empty: name the profile's file")
    return Path(request.path).expanduser().absolute()
