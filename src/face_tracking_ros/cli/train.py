"""`face-tracking train`"""

from pathlib import Path
from typing import Annotated

import typer

from face_tracking_ros.settings.tracker import TrackerSettings

Folders = Annotated[
    list[Path], typer.Argument(metavar="FOLDER...", help="Clips or photos, as PERSON/LABEL/clip.")
]
ModelDir = Annotated[str, typer.Option(help=TrackerSettings.declared()["model_dir"].doc)]


def command(
    folders: Folders,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The model to write.")] = Path(
        "expressions.npz"
    ),
    notes: Annotated[
        str, typer.Option(help="The data's source and terms, kept in the model.")
    ] = "",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier model.")
    ] = False,
    model_dir: ModelDir = "",
) -> None:
    """Train an expression model on your own people and labels.

    The labels are the folders' names. Everyone needs neutral, and each label needs two people.
    """
    from face_tracking_ros.expression.model import KIND
    from face_tracking_ros.expression.storage import check_replaceable
    from face_tracking_ros.learning.corpus import items_of_people
    from face_tracking_ros.learning.gathering import gather
    from face_tracking_ros.learning.progress import with_bar
    from face_tracking_ros.learning.reading import Reader
    from face_tracking_ros.learning.training import train

    check_replaceable(out, KIND, overwrite)
    items = items_of_people(folders)
    examples = gather(items, Reader(TrackerSettings(model_dir=model_dir)), with_bar)
    model = train(examples, notes)
    model.save(out)
    people = len({example.person for example in examples})
    print(f"Trained {', '.join(model.labels)} on {people} people. Use --expression-model {out}")
