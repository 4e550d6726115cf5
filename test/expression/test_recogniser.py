"""The recogniser with the shipped model, on streams of real textures."""

import subprocess
import sys
from dataclasses import replace
from itertools import groupby

import cv2
import numpy as np
import pytest

from face_tracking_ros.errors import InputError, ModelError
from face_tracking_ros.expression import UNKNOWN, Recogniser
from face_tracking_ros.expression.profile import load_profile
from face_tracking_ros.media.demo_clip import PortraitAnimation


def runs(expressions):
    return [label for label, _ in groupby(expression.label for expression in expressions)]


def test_a_smile_held_for_a_minute_stays_a_smile(stream, rest, smile):
    live = stream()
    seen = live.show(rest, 5) + live.show(smile, 60) + live.show(rest, 3)
    assert runs(seen) == ["neutral", "happy", "neutral"]
    assert seen[-1].reference == "found"
    assert seen[-1].adapted_s > 60
    assert all(each.probabilities.sum() == pytest.approx(1) for each in seen)
    assert np.abs(seen[20].action_units).max() < 0.01
    assert seen[200].action_units[live.recogniser.action_names.index("lip_corner_puller")] > 0.2


def test_someone_who_arrives_smiling_gets_a_reference_only_at_rest(stream, london):
    live = stream()
    smiling = live.show(london("030_08"), 60)
    assert runs(smiling) == ["happy"]
    assert smiling[-1].reference == "none"
    resting = live.show(london("030_03"), 6)
    assert (resting[-1].label, resting[-1].reference) == ("neutral", "found")
    assert live.show(london("030_08"), 2)[-1].label == "happy"


def test_a_label_does_not_follow_single_looks(stream, rest, smile):
    live = stream()
    seen = live.show(rest, 5)
    for _ in range(10):
        seen += live.show(smile, 1 / 6) + live.show(rest, 2 / 3)
    assert runs(seen) == ["neutral"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"pupil_distance_px": 15.0}, "small"),
        ({"view_deg": (-50.0, 0.0)}, "turned"),
        ({"view_deg": (0.0, 40.0)}, "turned"),
        ({"presence": -2.0}, "covered"),
    ],
)
def test_an_unreadable_face_is_unknown_and_teaches_nothing(stream, rest, change, reason):
    last = stream().show(replace(rest, **change), 2)[-1]
    assert (last.label, last.reason, last.reference) == (UNKNOWN, reason, "none")
    assert np.ptp(last.probabilities) == 0
    assert last.caption == "unknown"


def test_a_face_with_a_mask_is_unknown(stream, texture_of):
    image = PortraitAnimation().image().copy()
    cv2.ellipse(image, (335, 355), (75, 50), 0, 0, 360, (200, 170, 130), -1)
    assert stream().show(texture_of(image), 1)[-1].reason == "covered"


def test_a_taught_label_is_read_on_that_person_alone(stream, rest, smile):
    live = stream()
    live.show(rest, 5)
    live.show(smile, 2)
    live.recogniser.teach(0, "pleased")
    assert live.show(smile, 2)[-1].label == "pleased"
    assert live.show(rest, 2)[-1].label == "neutral"
    live.stamp_s += 3
    other = (live.show(rest, 5, face_id=1) + live.show(smile, 2, face_id=1))[-1]
    assert (other.label, other.labels[-1], other.probabilities[-1]) == ("happy", "pleased", 0)


def test_an_id_that_comes_back_with_another_face_starts_afresh(stream, london):
    live = stream()
    live.show(london("030_03"), 2)
    live.recogniser.teach(0, "neutral")
    live.stamp_s += 3
    assert live.show(london("030_08"), 1)[-1].reference == "given"
    live.stamp_s += 3
    assert live.show(london("042_03"), 1)[-1].reference == "found"


def test_a_profile_goes_to_the_first_face_and_then_only_to_its_like(stream, london, tmp_path):
    live = stream()
    live.show(london("030_03"), 5)
    live.recogniser.person(0).profile().save(tmp_path / "me.npz")
    live = stream(profile=tmp_path / "me.npz")
    faces = ("030_03", "042_03", "030_03")
    references = [live.show(london(name), 1, n)[-1].reference for n, name in enumerate(faces)]
    assert references == ["given", "found", "given"]


@pytest.mark.parametrize("classifier", ["discriminant", "exemplars"])
def test_a_saved_profile_reads_faces_as_before(stream, rest, smile, tmp_path, classifier):
    live = stream(classifier=classifier)
    live.show(rest, 5)
    live.show(smile, 7)
    live.recogniser.teach(0, "sad")
    live.recogniser.person(0).frozen = True
    live.recogniser.person(0).profile().save(tmp_path / "me.npz")
    again = stream(classifier=classifier, adapt=False)
    again.show(smile, 1)
    again.recogniser.give(0, load_profile(tmp_path / "me.npz"))
    before, after = (each.show(replace(smile, resumed=True), 1)[-1] for each in (live, again))
    assert after.probabilities == pytest.approx(before.probabilities, abs=1e-3)
    assert after.adapted_s == pytest.approx(before.adapted_s)


def test_freezing_and_no_adapt_stop_the_learning(stream, rest, smile):
    live = stream()
    live.show(rest, 8)
    live.recogniser.person(0).frozen = True
    seen = live.show(smile, 10)
    assert (seen[-1].adaptation, seen[-1].adapted_s) == ("frozen", seen[0].adapted_s)
    plain = stream(adapt=False).show(rest, 10)[-1]
    assert (plain.adaptation, plain.adapted_s) == ("off", 0)


def test_memory_is_bounded_in_people_and_in_time(stream, rest):
    live = stream()
    for face_id in range(40):
        live.stamp_s += 3
        live.show(rest, 1 / 6, face_id)
    with pytest.raises(InputError, match="no face 0"):
        live.recogniser.person(0)
    live.show(rest, 320, 39)
    assert sum(map(len, live.recogniser.person(39).profile().episodes)) == 96


def test_lessons_that_cannot_be_learned_are_refused(stream, rest):
    live = stream(classifier="exemplars")
    live.show(replace(rest, view_deg=(60.0, 0.0)), 1)
    with pytest.raises(InputError, match="it is turned"):
        live.recogniser.teach(0, "happy")
    with pytest.raises(ModelError, match="no exemplar for 'bored'"):
        live.recogniser.teach(0, "bored")
    for label in ("", "unknown", "two\nlines"):
        with pytest.raises(ModelError, match="cannot be a label"):
            live.recogniser.teach(0, label)
    assert live.recogniser.labels == live.recogniser.model.labels


def test_stills_do_not_affect_each_other(rest, smile):
    recogniser = Recogniser(stills=True)
    first, _, again = (recogniser.update([t], 0.0)[0] for t in (smile, rest, smile))
    assert (first.label, first.reference) == ("happy", "none")
    assert again.probabilities.tolist() == first.probabilities.tolist()


def test_recognition_does_not_import_the_training_libraries():
    code = (
        "import sys; from face_tracking_ros.learning.pipeline import Recogniser; Recogniser();"
        "sys.exit('sklearn' in sys.modules or 'matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_cut_to_someone_else_under_the_same_id_starts_afresh(stream, london):
    live = stream()
    live.show(london("030_03"), 2)
    live.recogniser.teach(0, "neutral")
    for name, reference in (("030_08", "given"), ("042_03", "found")):
        live.show(replace(london(name), resumed=True), 1 / 6)
        assert live.show(london(name), 1)[-1].reference == reference


def test_someone_who_gets_a_second_id_keeps_what_was_learned(stream, rest, smile):
    live = stream()
    before = live.show(rest, 8)[-1]
    after = live.show(smile, 2, face_id=1)[-1]
    assert (after.face_id, after.label, after.reference) == (1, "happy", "found")
    assert after.adapted_s > before.adapted_s > 0
