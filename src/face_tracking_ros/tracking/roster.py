"""Who is in view, who was a moment ago, and which face is the main one."""

import math
from dataclasses import dataclass
from itertools import combinations, count

from face_tracking_ros.geometry.boxes import Box, apart, coincide
from face_tracking_ros.tracking.fitting import Sighting
from face_tracking_ros.tracking.scene import Scene
from face_tracking_ros.tracking.track import Recognition, Track

# People who have gone are remembered this long, and this many of them.
_MEMORY_S = 30.0
_MOST_REMEMBERED = 8
# A new face is compared with this many of them, the nearest first, to keep the frame short.
_MOST_COMPARED = 3
# The logarithm of the odds for a remembered person before looking: within this time and this many
# face sizes of where they went missing, and otherwise.
_SOON_S, _CLOSE = 2.0, 1.5
_CLOSE_ODDS, _FAR_ODDS = 0.2, -1.0
# A face that overlaps another so soon after a loss may be coming out from behind it.
_EMERGING_S, _OVERLAPPING = 3.0, 1.1
# A face is taken up inside the widest turn, so that one at the limit does not come and go.
_WIDEST_NEW_RAD = math.radians(72)
# So many faces do their upkeep in one frame.
_MOST_BUSY = 2
# Another face becomes the main one when it has been this much nearer for this long.
_NEARER = 1.3
_NEARER_S = 1.0


@dataclass(eq=False)
class Person:
    """A track with the numbers that name it, and where and when it was last seen."""

    id: int
    slot: int
    track: Track
    box: Box
    seen_s: float


class Roster:
    """The people in view, the main one first."""

    def __init__(self) -> None:
        self.present: list[Person] = []
        self.ids = count()
        self._gone: list[Person] = []
        self._turn = 0
        self._unrivalled_s = 0.0

    @property
    def boxes(self) -> list[Box]:
        """The faces in view."""
        return [person.box for person in self.present]

    @property
    def busy(self) -> bool:
        """Whether this frame has had its share of slow work."""
        return sum(person.track.busy for person in self.present) >= _MOST_BUSY

    def clear(self) -> None:
        """Forget everyone. Ids go on rising."""
        self.present, self._gone = [], []

    def forget_estimators(self) -> None:
        """Have everyone's estimators trained anew."""
        for person in self.present + self._gone:
            person.track.forget_estimators()

    def lose(self, person: Person) -> None:
        """Take someone out of view."""
        self.present.remove(person)
        self._gone = [person, *self._gone][:_MOST_REMEMBERED]
        person.track.forget_estimators()

    def follow(self, scene: Scene) -> list[Box]:
        """Measure everyone in a new frame. Return the last boxes of those who went missing."""
        self._turn = (self._turn + 1) % max(len(self.present), 1)
        missing, busy = [], 0
        for person in self.present[self._turn :] + self.present[: self._turn]:
            others = [other.box for other in self.present if other is not person]
            if person.track.follow(scene, others, spare=busy < _MOST_BUSY):
                self._note(person, scene)
            else:
                missing.append(person)
            busy += person.track.busy
        for pair in combinations(self.present, 2):
            if coincide(pair[0].box, pair[1].box) and not set(pair) & set(missing):
                missing.append(min(pair, key=lambda person: person.track.measurement.match))
        for person in missing:
            self.lose(person)
        while self._gone and scene.time_s - self._gone[-1].seen_s > _MEMORY_S:
            self._gone.pop()
        return [person.box for person in missing]

    def admit(self, scene: Scene, sighting: Sighting) -> bool:
        """Start tracking a face, under its old id if it is someone who has gone.

        Return False if it is too early to tell.
        """
        if sighting.turn_rad > _WIDEST_NEW_RAD:
            return False
        slots = sorted(set(range(len(self.present) + 1)) - {p.slot for p in self.present})
        person, known = self._recall(scene, sighting)
        if person:
            person.track.resume(scene, sighting, known.alignment)
            self._gone.remove(person)
            person.slot = slots[0]
        elif (
            self._gone
            and scene.time_s - self._gone[0].seen_s < _EMERGING_S
            and (any(apart(sighting.box, box) < _OVERLAPPING for box in self.boxes))
        ):
            return False
        else:
            person = Person(next(self.ids), slots[0], Track(scene, sighting), sighting.box, 0.0)
        self._note(person, scene)
        self.present.append(person)
        return True

    def choose_main(self, time_s: float, at_once: bool) -> None:
        """Put the nearest face first if it has clearly been the nearest for a while."""
        if len(self.present) > 1:
            distances = [
                math.hypot(*person.track.measurement.pose.translation) for person in self.present
            ]
            nearest = distances.index(min(distances))
            if not at_once and distances[0] > _NEARER * distances[nearest]:
                if time_s - self._unrivalled_s < _NEARER_S:
                    return
            elif not at_once:
                nearest = 0
            self.present.insert(0, self.present.pop(nearest))
        self._unrivalled_s = time_s

    def _recall(self, scene: Scene, sighting: Sighting) -> tuple[Person | None, Recognition]:
        best: tuple[Person | None, Recognition] = None, Recognition(0.0, None)
        most = 0.0
        for person in sorted(self._gone, key=lambda p: apart(p.box, sighting.box))[:_MOST_COMPARED]:
            known = person.track.recognise(scene, sighting)
            soon = scene.time_s - person.seen_s < _SOON_S
            close = soon and apart(person.box, sighting.box) < _CLOSE
            odds = known.odds + (_CLOSE_ODDS if close else _FAR_ODDS)
            if odds > most:
                best, most = (person, known), odds
        return best

    def _note(self, person: Person, scene: Scene) -> None:
        measured = person.track.measurement
        person.box = scene.box_of(measured.vertices, measured.pose)
        person.seen_s = scene.time_s
