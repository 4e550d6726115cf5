import cv2
import numpy as np
import pytest

from face_tracking_ros.interaction.portraits import aligned, cropped, frontalized


def test_a_crop_keeps_its_proportions_and_is_centred_on_black():
    image = np.zeros((480, 640, 3), np.uint8)
    image[100:300, 200:300] = (10, 20, 30)
    picture = cropped(image, (200, 100, 100, 200))
    assert picture.shape == (128, 128, 3)
    assert (picture[:, 32:96] == (10, 20, 30)).all()
    assert not picture[:, :32].any() and not picture[:, 96:].any()


@pytest.mark.parametrize("drop", [-30, 30])
def test_an_aligned_crop_has_its_eyes_level(drop):
    image, eyes = np.zeros((480, 640), np.uint8), [(260, 200 - drop), (340, 200 + drop)]
    for eye in eyes:
        cv2.circle(image, eye, 6, 255, -1)
    picture = aligned(image, (200, 100, 200, 240), *np.array(eyes, float))
    _, right, left = cv2.connectedComponentsWithStats(picture[..., 0] // 128)[3]
    assert right[1] == pytest.approx(left[1], abs=1)


@pytest.mark.parametrize("box", [(0, 0, 0, 0), (639.5, 0, 0.4, 480), (0, 0, 640, 480)])
def test_any_box_of_a_grey_image_gives_a_colour_square(box):
    assert cropped(np.zeros((480, 640), np.uint8), box).shape == (128, 128, 3)


def test_a_texture_map_fills_the_square():
    assert (frontalized(np.full((96, 96), 7, np.uint8)) == np.full((128, 128, 3), 7)).all()
