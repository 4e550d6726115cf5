"""The facade: textures in, expressions out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from face_tracking_ros.errors import InputError, ModelError
from face_tracking_ros.expression.expression import Expression
from face_tracking_ros.expression.features import Observation, shared_observer
from face_tracking_ros.expression.likeness import alike
from face_tracking_ros.expression.model import load_model
from face_tracking_ros.expression.person import Person
from face_tracking_ros.expression.profile import Profile, load_profile
from face_tracking_ros.expression.storage import check_labels
from face_tracking_ros.settings.expression import ExpressionSettings
from face_tracking_ros.texture.chart import built_in_chart
from face_tracking_ros.texture.texture import Texture

# Those who have been away longest are forgotten first. The tracker follows at most 16 at once.
_MOST_PEOPLE = 32


class Recogniser:
    """Reads the faces in a stream of frames, and keeps what it learns apart for each face id.

    With `stills`, every face is read alone. The `neutral` setting names a photo or clip, which
    this layer cannot read: `learning.pipeline` does, and passes the result as `profile`.
    """

    def __init__(
        self,
        settings: ExpressionSettings | None = None,
        stills: bool = False,
        profile: Profile | None = None,
    ) -> None:
        self.settings = settings or ExpressionSettings()
        if self.settings.neutral and not profile:
            raise InputError("use learning.pipeline.open_pipeline to read the neutral setting")
        self.model = load_model(self.settings.expression_model)
        self.action_names = built_in_chart().mesh.animation_names
        self.labels = self.model.labels
        """The model's labels, and then any more that have been taught."""
        self._observer, self._stills = shared_observer(), stills
        self._given = profile or (
            load_profile(self.settings.profile) if self.settings.profile else None
        )
        self.labels = self._with(self._given.taught if self._given else ())
        self._people: dict[int, Person] = {}
        self._owners: set[int] = set()
        self._unclaimed = True
        self.present: list[int] = []
        """The ids of the faces in the last frame, the main one first."""

    def update(self, textures: Sequence[Texture], stamp_s: float) -> list[Expression]:
        """Return an expression for each texture of one frame."""
        self.present = [texture.face_id for texture in textures]
        expressions = [self._read(texture, stamp_s) for texture in textures]
        while len(self._people) > _MOST_PEOPLE:
            self.reset(next(iter(self._people)))
        return expressions

    def reset(self, face_id: int | None = None) -> None:
        """Forget one person, or everyone."""
        for known in list(self._people) if face_id is None else [face_id]:
            self.person(known)
            del self._people[known]
            self._owners.discard(known)

    def set_adapt(self, adapt: bool) -> None:
        """Start or stop adapting. What has been learned so far is kept."""
        self.settings = replace(self.settings, adapt=adapt)
        for person in self._people.values():
            person.adapt = adapt

    def person(self, face_id: int) -> Person:
        """Return what is known of a face, to freeze it or take its profile."""
        if face_id not in self._people:
            raise InputError(f"there is no face {face_id}")
        return self._people[face_id]

    def teach(self, face_id: int, label: str) -> None:
        """Take a face as it has just been as that person's way to show a label, new or not."""
        labels = self._with([label])
        self.person(face_id).teach(label)
        self.labels = labels
        self._owners.add(face_id)

    def give(self, face_id: int, profile: Profile) -> None:
        """Replace all that is known of a face by a profile."""
        self.person(face_id)
        self.labels = self._with(profile.taught)
        self._people[face_id] = Person(self.model, self.settings, profile)
        self._owners.add(face_id)

    def _read(self, texture: Texture, stamp_s: float) -> Expression:
        face_id = texture.face_id
        person = None if self._stills else self._people.pop(face_id, None)
        if not person or texture.measured or not person.has_looked:
            person = self._look(face_id, person, self._observer.observe(texture), stamp_s)
        self._people[face_id] = person
        return person.expression(face_id, texture.animation, self.labels)

    def _look(
        self, face_id: int, person: Person | None, seen: Observation, stamp_s: float
    ) -> Person:
        """Show a look to whoever it turns out to be of, and return them."""
        if self._claims(face_id, seen):
            person = Person(self.model, self.settings, self._given, self._stills)
        elif person and face_id not in self._owners:
            person = self._earlier_self(face_id, person) or person
        if not (person and person.see(seen, stamp_s)):
            self._owners.discard(face_id)
            person = Person(self.model, self.settings, None, self._stills)
            person.see(seen, stamp_s)
        return person

    def _earlier_self(self, face_id: int, newcomer: Person) -> Person | None:
        """Return the newcomer as they were known, if the tracker has given them a second id."""
        for old_id, person in self._people.items():
            if old_id not in self.present and newcomer.appearance.continues(person.appearance):
                if old_id in self._owners:
                    self._owners ^= {old_id, face_id}
                return self._people.pop(old_id)
        return None

    def _claims(self, face_id: int, seen: Observation) -> bool:
        """Whether the given profile is to go to this face now."""
        if not self._given or self._stills:
            return self._stills
        if self._owners.intersection(self.present):
            return False
        if self._unclaimed or alike(
            seen.pattern, self._given.rest.pattern, self.model.mean_pattern
        ):
            self._unclaimed = False
            self._owners.add(face_id)
            return True
        return False

    def _with(self, more: Iterable[str]) -> tuple[str, ...]:
        """Return our labels with these, or raise ModelError."""
        labels = tuple(dict.fromkeys([*self.labels, *more]))
        check_labels(labels)
        if self.settings.classifier == "exemplars" and labels != self.model.labels:
            raise ModelError(
                f"the model has no exemplar for {labels[-1]!r}: train one that has,"
                " or use the discriminant classifier"
            )
        return labels
