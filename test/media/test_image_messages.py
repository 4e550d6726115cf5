import array
import struct
from contextlib import suppress

import cv2
import numpy as np
import pytest

from benchmarks.recordings import Messages
from face_tracking_ros.errors import InputError
from face_tracking_ros.media.image_messages import decode_image

make = Messages()


def luma_and_chroma(bgr):
    blue, green, red = bgr.astype(float).transpose(2, 0, 1)
    y = 16 + 0.257 * red + 0.504 * green + 0.098 * blue
    u = 128 - 0.148 * red - 0.291 * green + 0.439 * blue
    v = 128 + 0.439 * red - 0.368 * green - 0.071 * blue
    return (np.rint(plane).astype(np.uint8) for plane in (y, u, v))


def encoded(bgr, encoding):
    """Lay the pixels out as sensor_msgs/image_encodings.hpp describes, without OpenCV."""
    if encoding.endswith("16"):
        return encoded(bgr, encoding[:-2] + "8").astype(np.uint16) * 257
    planes = dict(zip("bgr", bgr.transpose(2, 0, 1), strict=True), a=np.full_like(bgr[..., 0], 255))
    if encoding.startswith("bayer"):
        mosaic = np.empty_like(bgr[..., 0])
        for (row, column), colour in zip(np.ndindex(2, 2), encoding[6:10], strict=True):
            mosaic[row::2, column::2] = planes[colour][row::2, column::2]
        return mosaic
    if encoding[:3] in ("rgb", "bgr"):
        return np.dstack([planes[colour] for colour in encoding[:-1]])
    y, u, v = luma_and_chroma(bgr)
    first, second = (v, u) if encoding == "nv21" else (u, v)
    chroma = np.dstack([first[:, ::2], second[:, ::2]]).reshape(y.shape)
    if encoding.startswith("nv"):
        return np.vstack([y, chroma[::2]])
    return np.dstack([chroma, y] if encoding in ("yuv422", "uyvy") else [y, chroma])


COLOUR = ["bgr", "rgb", "bgra", "rgba", "bayer_rggb", "bayer_bggr", "bayer_gbrg", "bayer_grbg"]
ENCODINGS = [f"{name}{bits}" for name in COLOUR for bits in (8, 16)]
ENCODINGS += ["yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_gives_the_same_picture_with_rows_padded_or_not(picture, encoding):
    pixels = encoded(picture, encoding)
    rows = np.frombuffer(pixels.tobytes(), np.uint8).reshape(len(pixels), -1)
    for padding in (0, 7):
        padded = np.pad(rows, ((0, 0), (0, padding)))
        image = decode_image(make.image(padded, encoding=encoding, width=64, height=48))
        assert image.dtype == np.uint8 and image.flags.c_contiguous
        assert np.abs(image.astype(int) - picture).mean() < 2


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
@pytest.mark.parametrize("order", "<>")
def test_mono16_is_read_in_either_byte_order_however_many_bits_are_used(picture, bits, order):
    grey = picture[..., 0]
    deep = (grey.astype(np.uint16) << (bits - 8)).astype(f"{order}u2")
    message = make.image(deep, encoding="mono16", is_bigendian=int(order == ">"))
    assert np.array_equal(decode_image(message), grey)


def test_the_array_that_rclpy_gives_is_used_without_a_copy(picture):
    data = array.array("B", picture.tobytes())
    assert np.shares_memory(decode_image(make.image(picture, data=data)), np.asarray(data))


@pytest.mark.parametrize("step", [0, 64, 9999])
def test_a_wrong_step_is_harmless_when_the_length_leaves_no_doubt(picture, step):
    assert np.array_equal(decode_image(make.image(picture, step=step)), picture)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"data": np.zeros(100, np.uint8)}, "9216 bytes of data, not 100"),
        ({"data": np.zeros(48 * 64 * 4, np.uint8)}, "not 12288"),
        ({"data": np.zeros(0, np.uint8)}, "not 0"),
        ({"width": 0}, "empty"),
        ({"width": 100_000}, "over the limit of 8192"),
        ({"encoding": "16UC1"}, "depths"),
        ({"encoding": "hsv"}, "'hsv' is unknown"),
    ],
)
def test_a_malformed_image_is_refused_with_its_cause(picture, changes, said):
    with pytest.raises(InputError, match=said):
        decode_image(make.image(picture, **changes))


@pytest.mark.parametrize("label", ["jpg", "jpeg", "rgb8; jpeg compressed bgr8", "png", ""])
def test_a_compressed_image_is_read_whatever_its_format_says(picture, label):
    image = decode_image(make.compressed(picture, format=label))
    assert np.abs(image.astype(int) - picture).mean() < 2


def test_a_compressed_mosaic_gets_its_colours(picture):
    mosaic = encoded(picture, "bayer_grbg8")
    message = make.compressed(mosaic, kind="png", format="bayer_grbg8; png compressed ")
    assert np.abs(decode_image(message).astype(int) - picture).mean() < 2


def test_a_jpeg_may_be_padded_but_not_cut(picture):
    data = make.compressed(picture).data
    assert decode_image(make.compressed(picture, data=np.pad(data, (0, 99)))).shape == (48, 64, 3)
    with pytest.raises(InputError, match="cut short"):
        decode_image(make.compressed(picture, data=data[:-100]))


def test_a_thumbnail_in_a_jpeg_is_not_taken_for_the_image(picture):
    small, whole = (make.compressed(image).data.tobytes() for image in (picture[:8, :8], picture))
    data = whole[:2] + b"\xff\xe1" + struct.pack(">H", len(small) + 2) + small + whole[2:]
    assert decode_image(make.compressed(picture, data=data)).shape == picture.shape
    with pytest.raises(InputError, match="JPEG image is damaged or cut short"):
        decode_image(make.compressed(picture, data=data[:-100]))


@pytest.mark.parametrize("side", [9000, 60_000])
def test_a_small_file_that_claims_a_huge_image_is_refused_undecoded(picture, side, monkeypatch):
    data = bytearray(make.compressed(picture).data)
    struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    monkeypatch.delattr(cv2, "imdecode")
    with pytest.raises(InputError, match="over the limit"):
        decode_image(make.compressed(picture, data=data))


@pytest.mark.filterwarnings("ignore:Image size")
def test_random_damage_gives_an_image_or_an_input_error(picture):
    random, decoded = np.random.default_rng(0), 0
    for _ in range(300):
        message = make.compressed(picture, kind=random.choice(["jpg", "png", "bmp"]))
        message.data[random.integers(0, 200, 2)] = random.integers(0, 256, 2)
        raw = make.image(
            random.integers(0, 256, random.integers(1, 7, 2), np.uint8),
            encoding=random.choice(ENCODINGS),
            width=random.integers(4),
        )
        for each in (message, raw):
            with suppress(InputError):
                assert decode_image(each).dtype == np.uint8
                decoded += 1
    assert 0 < decoded < 600
