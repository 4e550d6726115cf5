"""Whom the robot attends to: the nearest person who faces it."""

import math
from collections.abc import Collection, Mapping

from face_tracking_ros.interaction.choice import Choice
from face_tracking_ros.settings.gaze import AttentionSettings

# A rival must be nearer by this factor: more than people sway, or their faces differ in size.
_NEARER = 1.25
# In the logarithm of distance, so anyone who faces the robot comes before anyone who does not.
_LOOKING_AWAY_COST = 100.0
# A hand before the face, or someone who walks past, hides a person for about this long.
_HIDDEN_S = 0.7


class Attention:
    """Stays with a person through glances away and brief losses."""

    def __init__(self, settings: AttentionSettings) -> None:
        self._settings = settings
        self._choice: Choice[int] = Choice(math.log(_NEARER), settings.attention_switch_s)
        self._seen_s = self._faced_s = -math.inf
        self._company: set[int] = set()

    def update(
        self, stamp_s: float, distances_m: Mapping[int, float], facing: Collection[int]
    ) -> int | None:
        """Take everyone in view by id, and return the one to look at now, if any."""
        settings, held = self._settings, self._choice.chosen
        hidden = held is not None and held not in distances_m
        # Someone who appeared as they vanished may well be the same person, after a jolt.
        replaced = any(person not in self._company for person in facing)
        if hidden and not replaced and stamp_s - self._seen_s <= _HIDDEN_S:
            return None
        lingering = stamp_s - self._faced_s <= settings.attention_linger_s
        costs = {
            person: math.log(max(distance_m, 1e-3)) + _LOOKING_AWAY_COST * (person not in facing)
            for person, distance_m in distances_m.items()
            if person in facing or settings.attend_to == "anyone" or (person == held and lingering)
        }
        chosen = self._choice.update(stamp_s, costs)
        self._seen_s, self._company = stamp_s, set(distances_m)
        if chosen in facing:
            self._faced_s = stamp_s
        return chosen
