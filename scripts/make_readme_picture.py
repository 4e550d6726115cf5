"""Makes the README's moving picture from the demo's overlay.

.venv/bin/face-tracking demo && .venv/bin/python scripts/make_readme_picture.py
"""

import cv2
from PIL import Image

from face_tracking_ros.media.sources import open_recording

SIZE = (400, 300)
EVERY = 4

if __name__ == "__main__":
    with open_recording("demo/overlay.mp4") as video:
        small = [cv2.resize(f.image, SIZE, interpolation=cv2.INTER_AREA) for f in video][::EVERY]
        duration_ms = round(1000 * EVERY / video.fps)
    first, *rest = (Image.fromarray(image[..., ::-1]) for image in small)
    moving = {"save_all": True, "append_images": rest, "duration": duration_ms, "loop": 0}
    first.save("docs/demo.webp", quality=40, method=6, **moving)
