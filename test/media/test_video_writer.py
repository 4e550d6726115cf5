import av
import numpy as np
import pytest

from face_tracking_ros.media.sources import open_source
from face_tracking_ros.media.video_writer import VideoWriter


def test_odd_sizes_grey_and_stamps_that_go_back_all_make_one_h264_video(tmp_path, picture):
    images = [picture[:47, :63], picture[..., 0], np.tile(picture, (2, 1, 1)), picture]
    with VideoWriter(tmp_path / "a.mp4", fps=10) as video:
        for image, stamp_s in zip(images, [100, 100.25, 3, 3.5], strict=True):
            video.write(image, stamp_s)
        assert not (tmp_path / "a.mp4").exists()
    frames = list(open_source(tmp_path / "a.mp4"))
    assert [frame.stamp_s for frame in frames] == [0, 0.25, 0.35, 0.85]
    assert np.abs(frames[3].image.astype(int) - picture).mean() < 5
    with av.open(str(tmp_path / "a.mp4")) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")


def test_an_interrupted_video_leaves_nothing(tmp_path, picture):
    with pytest.raises(KeyboardInterrupt), VideoWriter(tmp_path / "a.mp4") as video:
        video.write(picture, 0)
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())
