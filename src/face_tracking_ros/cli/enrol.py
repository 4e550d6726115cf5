"""`face-tracking enrol`"""

from pathlib import Path
from typing import Annotated

import typer

from face_tracking_ros.cli.train import ModelDir
from face_tracking_ros.settings.expression import ExpressionSettings
from face_tracking_ros.settings.tracker import TrackerSettings

_MODEL_HELP = ExpressionSettings.declared()["expression_model"].doc


def command(
    folder: Annotated[Path, typer.Argument(help="One person's clips or photos, as LABEL/clip.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The profile to write.")] = Path(
        "profile.npz"
    ),
    expression_model: Annotated[str, typer.Option(help=_MODEL_HELP)] = "",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier profile.")
    ] = False,
    model_dir: ModelDir = "",
) -> None:
    """Make a profile of how one person shows each expression.

    It needs neutral. The other labels may be the model's or your own.
    """
    from face_tracking_ros.expression.model import load_model
    from face_tracking_ros.expression.profile import KIND
    from face_tracking_ros.expression.storage import check_replaceable
    from face_tracking_ros.learning.enrolment import enrol, read_person
    from face_tracking_ros.learning.reading import Reader

    check_replaceable(out, KIND, overwrite)
    model = load_model(expression_model)
    profile = enrol(read_person(folder, model, Reader(TrackerSettings(model_dir=model_dir))), model)
    profile.save(out)
    print(f"Enrolled {', '.join([model.labels[0], *profile.taught])}. Use --profile {out}")
