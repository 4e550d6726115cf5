"""Trains the shipped expression model: `python -m benchmarks.train_expressions [DATA]`.

The folder holds java-sed/ and london/. The same data and tracker give the same model.
"""

import sys
from pathlib import Path

from face_tracking_ros.expression.model import SHIPPED
from face_tracking_ros.learning.corpus import Item, items_of_people
from face_tracking_ros.learning.gathering import gather
from face_tracking_ros.learning.reading import Reader
from face_tracking_ros.learning.training import train

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
LONDON_LABELS = {"03": "neutral", "08": "happy"}
NOTES = (
    "Trained on actors 1 to 8 of Java-SED (2black0/video-emotion-recognition-javanese), which is"
    " for education and research, with commercial use only by its author's leave, and on the Face"
    " Research Lab London Set (DeBruine and Jones, 2017; CC BY 4.0). These terms are not those of"
    " the code. The model reads facial movement and cannot know feelings."
)


def default_items(data: Path) -> list[Item]:
    """Return Java-SED's clips, and the London portraits, whose names are PERSON_LABEL.jpg."""
    portraits = [
        Item(f"london/{path.stem[:3]}", LONDON_LABELS[path.stem[4:]], path)
        for path in sorted((data / "london").glob("*.jpg"))
    ]
    return items_of_people([data / "java-sed"]) + portraits


if __name__ == "__main__":
    items = default_items(Path(sys.argv[1]) if sys.argv[1:] else DATA)
    train(gather(items, Reader()), NOTES).save(SHIPPED)
