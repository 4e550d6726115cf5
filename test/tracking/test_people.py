import cv2
import numpy as np
import pytest

from face_tracking_ros.tracking import Tracker


def ids(frames):
    return [[face.id for face in faces] for faces in frames]


@pytest.fixture(scope="module")
def small(portrait):
    return cv2.resize(portrait.image()[:, 140:500], (150, 200), interpolation=cv2.INTER_AREA)


@pytest.fixture(scope="module")
def london(data):
    return [cv2.imread(str(file)) for file in sorted((data / "london").glob("*_03.jpg"))]


@pytest.mark.parametrize("fps", [10, 30, 60])
def test_a_newcomer_is_found_within_half_a_second(small, place, fps):
    alone, tracker = place(small, 100, 120), Tracker()
    arrival = round(0.63 * fps)
    for n in range(arrival + fps // 2 + 1):
        faces = tracker.update(alone if n < arrival else alone + place(small, 500, 350), n / fps)
        assert faces[0].id == 0
    assert [(face.id, face.slot) for face in faces] == [(0, 0), (1, 1)]


def test_max_faces_is_kept_and_stills_count_every_face(small, place):
    crowd = sum(place(small, x, y) for x in (100, 320, 540) for y in (120, 360))
    assert len(Tracker().update(crowd, 0)) == 4
    assert len(Tracker(max_faces=8).update(crowd, 0)) == 6
    photos = Tracker(stills=True, max_faces=8)
    assert ids([photos.update(crowd, 0), photos.update(crowd, 0)]) == [[*range(6)], [*range(6, 12)]]


def test_a_brief_loss_keeps_the_id(portrait):
    image, tracker = portrait.image(), Tracker()
    frames = [tracker.update(image * (not 5 <= n < 20), n / 30) for n in range(25)]
    assert ids(frames) == [[0]] * 5 + [[]] * 15 + [[0]] * 5


def test_the_main_face_changes_only_for_someone_clearly_nearer(small, place):
    def mains(scale):
        tracker, first = Tracker(), place(small, 120, 240)
        images = [first] * 3 + [first + place(small, 430, 240, scale)] * 25
        return [tracker.update(image, n / 10)[0].id for n, image in enumerate(images)]

    assert mains(1.15) == [0] * 28
    changing = mains(1.7)
    assert changing == sorted(changing)
    assert (changing[12], changing[-1]) == (0, 1)


def test_a_newcomer_takes_the_lowest_free_slot(london, place):
    a, b, c = (place(london[n], x, 240, 0.3) for n, x in ((0, 110), (20, 320), (40, 530)))
    tracker = Tracker()
    for n, image in enumerate([a] * 6 + [a + b] * 6 + [b] * 6 + [b + c] * 6):
        faces = tracker.update(image, n / 10)
    assert [(face.id, face.slot) for face in faces] == [(1, 1), (2, 0)]


def test_a_cut_keeps_the_id_of_one_person_and_not_of_another(data, london):
    smiles = sorted((data / "london").glob("*_08.jpg"))
    tracker, kept, passed_on = Tracker(), 0, 0
    for person in range(20):
        tracker.reset()
        shots = [london[person], cv2.imread(str(smiles[person])), london[person + 1]]
        seen = ids(tracker.update(shots[n // 3], n / 30) for n in range(9))
        kept += seen[2] == seen[5]
        passed_on += seen[8] in (seen[2], seen[5])
    assert kept == 20
    assert passed_on <= 2


def test_ids_survive_a_crossing(london, place):
    oval = cv2.ellipse(
        np.zeros((675, 675, 3), np.uint8), ((337, 330), (380, 520), 0), (1, 1, 1), -1
    )
    tracker = Tracker()
    for n in range(70):
        image = np.full((480, 640, 3), 120, np.uint8)
        for person, x in ((london[3], 130 + 5.5 * n), (london[30], 510 - 5.5 * n)):
            np.copyto(image, place(person, x, 240, 0.4), where=place(oval, x, 240, 0.4) > 0)
        faces = tracker.update(image, n / 30)
        order = [face.id for face in sorted(faces, key=lambda face: face.box[0])]
        if n == 0:
            at_first = order
        assert set(order) <= set(at_first)
    assert order == at_first[::-1]
    assert len(order) == 2
