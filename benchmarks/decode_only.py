"""The floor under `analyze`: read and decode a recording with the libraries alone."""

import sys
from pathlib import Path


def decode_bag(path):
    import cv2
    from rosbags.highlevel import AnyReader

    with AnyReader([path]) as reader:
        for connection, _, data in reader.messages():
            message = reader.deserialize(data, connection.msgtype)
            if connection.msgtype.endswith("CompressedImage"):
                cv2.imdecode(message.data, cv2.IMREAD_ANYCOLOR)


def decode_video(path):
    import av

    with av.open(str(path)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        reformatter = av.video.reformatter.VideoReformatter()
        for frame in container.decode(video=0):
            reformatter.reformat(frame, format="bgr24", threads=1).to_ndarray()


def decode_photo(path):
    import cv2

    cv2.imread(str(path))


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        {".mp4": decode_video, ".jpg": decode_photo}.get(path.suffix, decode_bag)(path)
