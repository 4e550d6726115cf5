import numpy as np
import pytest

from face_tracking_ros.interaction.attention import Attention
from face_tracking_ros.settings.gaze import AttentionSettings


class Scene:
    def __init__(self, **settings):
        self._attention, self._frame = Attention(AttentionSettings(**settings)), 0

    def play(self, seconds, distances, facing):
        """Return the choice in each frame."""
        first, self._frame = self._frame, self._frame + round(seconds * 30)
        return [
            self._attention.update(k / 30, distances, facing) for k in range(first, self._frame)
        ]


def test_the_nearest_of_those_who_face_the_robot_is_chosen():
    assert set(Scene().play(3, {0: 0.5, 1: 2.0, 2: 1.5}, {1, 2})) == {2}


@pytest.mark.parametrize(("attend_to", "chosen"), [("facing", None), ("anyone", 1)])
def test_people_who_look_elsewhere_are_left_alone_unless_asked(attend_to, chosen):
    assert set(Scene(attend_to=attend_to).play(3, {0: 2.0, 1: 1.0}, ())) == {chosen}


def test_two_people_who_sway_at_one_distance_cause_no_dithering():
    scene, sways = Scene(), 0.1 * np.sin(np.arange(60) / 3)
    choices = {one for s in sways for one in scene.play(0.5, {0: 1 + s, 1: 1 - s}, {0, 1})}
    assert len(choices) == 1


def test_someone_much_nearer_takes_over_only_if_they_stay():
    scene = Scene()
    scene.play(1, {0: 2.0}, {0})
    assert set(scene.play(0.8, {0: 2.0, 1: 1.0}, {0, 1}) + scene.play(1, {0: 2.0}, {0})) == {0}
    assert scene.play(2, {0: 2.0, 1: 1.0}, {0, 1}).index(1) == pytest.approx(30, abs=1)


def test_someone_who_looks_away_is_followed_a_little_longer():
    scene = Scene()
    scene.play(1, {0: 1.0}, {0})
    assert scene.play(3, {0: 1.0}, ()).index(None) == pytest.approx(60, abs=1)


def test_someone_who_faces_the_robot_wins_over_a_nearer_one_who_has_turned_away():
    scene = Scene()
    scene.play(1, {0: 1.0, 1: 3.0}, {0, 1})
    assert scene.play(2, {0: 1.0, 1: 3.0}, {1}).index(1) == pytest.approx(30, abs=1)


def test_a_face_that_is_hidden_briefly_is_waited_for_and_one_that_has_left_is_not():
    scene = Scene()
    scene.play(1, {0: 1.0, 1: 1.1}, {0, 1})
    assert set(scene.play(0.5, {1: 1.1}, {1})) == {None}
    assert set(scene.play(1, {0: 1.0, 1: 1.1}, {0, 1})) == {0}
    assert scene.play(1, {1: 1.1}, {1})[-1] == 1


def test_a_face_that_comes_back_under_a_new_id_is_not_waited_for():
    scene = Scene()
    scene.play(1, {0: 1.0}, {0})
    assert set(scene.play(0.3, {1: 1.0}, ())) == {None}
    assert set(scene.play(0.3, {1: 1.0}, {1})) == {1}
