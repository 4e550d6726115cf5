import queue
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from face_tracking_ros.errors import InputError
from face_tracking_ros.media.sources import open_source


@pytest.fixture
def server(picture):
    """An MJPEG camera on loopback. At /stalls it goes quiet after a while, at /ends it hangs up."""
    jpeg, done = cv2.imencode(".jpg", picture)[1].tobytes(), threading.Event()
    part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/locked":
                return self.send_error(401)
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError):
                self.wfile.write((part + jpeg + b"\r\n") * 60)
            if self.path == "/stalls":
                done.wait()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        yield f"http://me:s3cret@127.0.0.1:{http.server_port}"
        done.set()
        http.shutdown()


@pytest.mark.parametrize(("path", "said"), [("stalls", "no frame for 1.5 s"), ("ends", "/ends")])
def test_a_stream_that_stops_raises_and_keeps_its_password(server, picture, path, said):
    frames = []
    with pytest.raises(InputError, match=said) as raised:
        for frame in open_source(f"{server}/{path}", timeout_s=1.5):
            frames.append(frame)
    assert np.abs(frames[-1].image.astype(int) - picture).mean() < 3
    assert "s3cret" not in str(raised.value)


def test_a_refused_login_is_named_without_the_password(server, capfd):
    with pytest.raises(InputError, match="401") as raised:
        open_source(f"{server}/locked")
    assert "s3cret" not in str(raised.value) + capfd.readouterr().err


def test_closing_from_another_thread_ends_the_wait_for_a_frame(server):
    stream = open_source(f"{server}/stalls", timeout_s=600)
    reader = threading.Thread(target=list, args=(stream,))
    reader.start()
    stream.close()
    reader.join(30)
    assert not reader.is_alive()


def test_a_device_that_is_absent_or_no_camera_says_so():
    with pytest.raises(InputError, match="no camera at /dev/video987"):
        open_source("987")
    with pytest.raises(InputError, match="/dev/null will not open"):
        open_source("/dev/null")


def test_a_device_gives_its_newest_frame_and_is_released_when_unplugged(monkeypatch, noise):
    supply, asked, released = queue.SimpleQueue(), {}, threading.Event()

    class Capture:
        def __init__(self, *_):
            self.read, self.set, self.get = supply.get, asked.__setitem__, asked.__getitem__
            self.isOpened, self.release = lambda: True, released.set

    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    for result in [(True, image) for image in noise[:3]] + [(False, None)]:
        supply.put(result)
    device = open_source("/dev/null", fps=15, size=(1280, 720))
    assert released.wait(30) and device.fps == 15 and asked[cv2.CAP_PROP_FRAME_WIDTH] == 1280
    frames = iter(device)
    assert np.array_equal(next(frames).image, noise[2])
    with pytest.raises(InputError, match="unplugged"):
        next(frames)
