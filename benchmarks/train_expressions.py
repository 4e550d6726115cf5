"""Trains the shipped expression model: `python -m benchmarks.train_expressions [DATA]`.

The folder holds java-sed/, london/ and pointing04/. The same data and tracker give the same model.
"""

import sys
from itertools import product
from pathlib import Path

from benchmarks.clips import DATA
from face_tracking_ros.expression.model import SHIPPED
from face_tracking_ros.learning.corpus import Item, items_of_people
from face_tracking_ros.learning.gathering import gather
from face_tracking_ros.learning.reading import Reader
from face_tracking_ros.learning.training import train

LONDON_LABELS = {"03": "neutral", "08": "happy"}
# Nobody was asked for an expression in Pointing'04, so we take its faces to be at rest.
POINTING_TILTS_DEG, POINTING_PANS_DEG = (0, -15, 15), (0, -30, -15, 15, 30)
NOTES = (
    "Trained on actors 1 to 8 of Java-SED (2black0/video-emotion-recognition-javanese), which is"
    " for education and research, with commercial use only by its author's leave; on the Face"
    " Research Lab London Set (DeBruine and Jones, 2017; CC BY 4.0); and on Pointing'04 (Gourier,"
    " Hall and Crowley, 2004; any use with citation). These terms are not those of the code."
    " The model reads facial movement and cannot know feelings."
)


def default_items(data: Path) -> list[Item]:
    """Return Java-SED's clips, the London portraits and the near-frontal Pointing'04 photos."""
    portraits = [
        Item(f"london/{path.stem[:3]}", LONDON_LABELS[path.stem[4:]], path)
        for path in sorted((data / "london").glob("*.jpg"))
    ]
    turned = [
        Item(f"pointing04/{path.name[:8]}", "neutral", path)
        for tilt, pan in product(POINTING_TILTS_DEG, POINTING_PANS_DEG)
        for path in sorted((data / "pointing04").glob(f"*[0-9]{tilt:+}{pan:+}.jpg"))
    ]
    return items_of_people([data / "java-sed"]) + portraits + turned


if __name__ == "__main__":
    items = default_items(Path(sys.argv[1]) if sys.argv[1:] else DATA)
    train(gather(items, Reader()), NOTES).save(SHIPPED)
