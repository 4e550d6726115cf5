"""Network cameras: RTSP, HTTP and whatever else FFmpeg opens by URL."""

import time
from collections.abc import Generator

import av

from face_tracking_ros.errors import InputError
from face_tracking_ros.media.frame import NS_PER_S
from face_tracking_ros.media.kinds import redact
from face_tracking_ros.media.live import LiveSource
from face_tracking_ros.media.source import Entry
from face_tracking_ros.media.video import Decoder

_OPTIONS = {
    # FFmpeg would study a stream for five seconds before it gave the first frame.
    "analyzeduration": "500000",
    "fpsprobesize": "0",
    # Over UDP one lost packet smears every frame up to the next key frame.
    "rtsp_flags": "prefer_tcp",
}


class Stream(LiveSource):
    """A stream by its URL, whose password appears in no message."""

    def __init__(self, url: str, timeout_s: float) -> None:
        self._url = url
        super().__init__(redact(url), "stream", timeout_s)

    def _entries(self) -> Generator[Entry, None, None]:
        try:
            with av.open(self._url, "r", options=_OPTIONS, timeout=self._timeout_s) as container:
                decoder = Decoder(container, self.name)
                self.fps, is_file, began = decoder.fps, bool(container.duration), time.monotonic()
                for entry in decoder.entries():
                    if is_file:  # It would arrive all at once, and only its last frame be kept.
                        self._closed.wait(began + entry.stamp_ns / NS_PER_S - time.monotonic())
                    yield entry
        except av.ExitError:
            raise InputError(f"{self.name} sent no frame for {self._timeout_s:g} s") from None
        except av.FFmpegError as error:
            # The error's full text holds the URL.
            raise InputError(f"cannot read {self.name}: {error.strerror}") from None
        if not is_file:
            raise InputError(f"the stream {self.name} ended")
