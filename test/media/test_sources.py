import av
import cv2
import numpy as np
import PIL.Image
import pytest

from benchmarks.recordings import write_video
from face_tracking_ros.errors import InputError
from face_tracking_ros.media.frame import Frame, Skipped
from face_tracking_ros.media.sources import open_recording, open_source, redact, source_kind


@pytest.mark.parametrize(
    ("name", "kind"),
    {
        "0": "device",
        "/dev/v4l/by-path/pci-0000:00:14.0-video-index0": "device",
        "rtsp://127.0.0.1/a.mp4": "stream",
        "file:///a.mp4": "video",
        "a.MCAP": "bag",
        "a.JPG": "photo",
        "/camera/image_raw": "topic",
        ".": "folder",
    }.items(),
)
def test_a_name_tells_its_kind(name, kind):
    assert source_kind(name) == kind


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://me:s3cret@127.0.0.1/live",
        "rtsp://me:s3cret@/ s3cret@127.0.0.1/live",
        "http://127.0.0.1/video?auth=s3cret",
        "rtsp://127.0.0.1/user=me_password=s3cret_channel=1",
    ],
)
def test_passwords_are_hidden(url):
    assert "s3cret" not in redact(f"cannot open {url}") and "127.0.0.1" in redact(url)


def test_a_video_has_its_true_stamps_and_can_be_read_again(tmp_path, noise):
    path = write_video(tmp_path / "10:30.mkv", noise[:4], stamps_ms=[500, 533, 600, 1700])
    with open_source(path) as video:
        for _ in range(2):
            frames = list(video)
            assert [frame.stamp_s for frame in frames] == [0, 0.033, 0.1, 1.2]
            assert np.array_equal([frame.image for frame in frames], noise[:4])
        assert not video.notes


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_phone_video_is_turned_upright(tmp_path, picture, turns):
    stored = np.ascontiguousarray(np.rot90(picture, -turns))
    path = write_video(tmp_path / "a.mov", [stored], None, "png", "rgb24", rotation=90 * turns)
    (frame,) = open_source(path)
    assert np.array_equal(frame.image, picture)


def test_a_cut_keeps_the_numbers_of_its_frames(tmp_path, noise):
    video = open_recording(write_video(tmp_path / "a.mkv", noise[:9]))
    assert [frame.index for frame in video.read(0.08, 0.2)] == [2, 3, 4]
    with pytest.raises(InputError, match=r"ends at 0\.32 s, before the start at 5 s"):
        list(video.read(5))


def test_a_video_cut_short_gives_its_first_frames_and_says_so(tmp_path, noise):
    path = write_video(tmp_path / "a.mp4", noise, None, "h264", "yuv420p", movflags="faststart")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    video = open_recording(path)
    items = list(video)
    assert 10 < sum(isinstance(item, Frame) for item in items) < 40
    assert len(items) + video.missing == 60 and "cut short" in video.notes[0]


def test_a_folder_is_read_in_natural_order_and_stills_in_name_order(tmp_path, picture):
    for name in ("f10.png", "f2.PNG", "._f2.png"):
        cv2.imwrite(str(tmp_path / name), picture)
    (tmp_path / "f3.jpg").write_text("not a photo")
    (tmp_path / "notes.txt").touch()
    first, bad, last = open_source(tmp_path, fps=10)
    assert (first.file, last.file, last.stamp_s) == ("f2.PNG", "f10.png", 0.2)
    assert isinstance(bad, Skipped) and "f3.jpg" in bad.detail
    assert next(iter(open_recording(tmp_path, stills=True))).file == "f10.png"


def test_a_photo_is_turned_as_its_exif_says(tmp_path, picture):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.fromarray(np.rot90(picture[..., ::-1])).save(tmp_path / "a.jpg", exif=exif)
    (frame,) = open_source(tmp_path / "a.jpg")
    assert np.abs(frame.image.astype(int) - picture).mean() < 3


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.mp4", None, "does not exist"),
        ("a.mp4", b"", "is empty"),
        ("a.mp4", b"junk" * 999, "is not a video"),
        ("a.txt", b"some notes\n" * 999, "no video|not a video"),
        ("a.png", b"junk", "no frame of .* can be decoded"),
        ("a.bag", b"junk", "is not a ROS bag"),
        ("", None, "holds no images"),
    ],
)
def test_a_bad_input_gets_one_line_that_names_it(tmp_path, name, content, said):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=said) as raised:
        list(open_source(tmp_path / name))
    assert str(tmp_path / name) in str(raised.value) and "\n" not in str(raised.value)


def test_pixels_that_are_not_square_change_the_guessed_camera(tmp_path, picture):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("mpeg4", 25, width=64, height=48)
        stream.codec_context.sample_aspect_ratio = 2
        frame = av.VideoFrame.from_ndarray(picture, "bgr24")
        container.mux(stream.encode(frame) + stream.encode(None))
    (frame,) = open_source(tmp_path / "a.mp4")
    assert frame.camera.fy == 2 * frame.camera.fx and not frame.camera.calibrated
