"""Makes a person's profile from their own recordings."""

from collections.abc import Sequence
from pathlib import Path

from face_tracking_ros.errors import InputError
from face_tracking_ros.expression.facs import NEUTRAL
from face_tracking_ros.expression.model import Model
from face_tracking_ros.expression.person import Person
from face_tracking_ros.expression.profile import Profile
from face_tracking_ros.expression.storage import check_labels
from face_tracking_ros.expression.visibility import why_out_of_view
from face_tracking_ros.learning.corpus import items_of_people, items_of_person
from face_tracking_ros.learning.example import RECORDED, Example
from face_tracking_ros.learning.reading import Reader, no_face
from face_tracking_ros.settings.expression import ExpressionSettings


def read_example(path: str | Path, label: str, reader: Reader) -> Example:
    """Read one recording, or raise InputError if it shows no face."""
    looks = [shot.seen for shot in reader.shots(path) if not why_out_of_view(shot.seen)]
    if not looks:
        raise no_face(path)
    return Example("", label, RECORDED, looks)


def read_person(folder: Path, model: Model, reader: Reader) -> list[Example]:
    """Read LABEL/clip, or PERSON/LABEL/clip with one person in it."""
    items = items_of_person(folder)
    if any(item.path.name.lower() == NEUTRAL for item in items):
        items = items_of_people([folder])
    if len({item.person for item in items}) > 1:
        raise InputError(f"{folder} holds several people: name one person's folder")
    if NEUTRAL not in {item.label for item in items}:
        raise InputError(f"{folder} needs a photo or clip in {NEUTRAL}/: lay it out as LABEL/clip")
    check_labels(tuple({*model.labels, *(item.label for item in items)}))
    return [read_example(item.path, item.label, reader) for item in items]


def enrol(examples: Sequence[Example], model: Model) -> Profile:
    """Return the profile of one person's examples, of which some must be neutral."""
    person = Person(model, ExpressionSettings())
    for label in dict.fromkeys([NEUTRAL, *(example.label for example in examples)]):
        person.teach(label, [look for e in examples if e.label == label for look in e.lesson])
    return person.profile()
