"""`face-tracking evaluate`"""

from pathlib import Path
from typing import Annotated

import typer

from face_tracking_ros.cli.train import Folders, ModelDir
from face_tracking_ros.errors import InputError
from face_tracking_ros.settings.tracker import TrackerSettings


def command(
    folders: Folders,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder to write results in.")
    ] = Path("evaluation"),
    orders: Annotated[
        int, typer.Option(min=1, max=100, help="Orders to show each person's clips in.")
    ] = 5,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace earlier results.")
    ] = False,
    model_dir: ModelDir = "",
) -> None:
    """Measure how well expressions are learned from a folder, with the paper's experiments.

    Prints a table, and writes evaluation.json and confusion.png. Each label needs three people.
    """
    from face_tracking_ros.learning.corpus import items_of_people
    from face_tracking_ros.learning.experiments import (
        METHODS,
        check_enough_people,
        leave_out,
        score,
    )
    from face_tracking_ros.learning.gathering import gather
    from face_tracking_ros.learning.progress import with_bar
    from face_tracking_ros.learning.reading import Reader
    from face_tracking_ros.learning.results import FIGURES, PLOT, table_row, write_results

    if out.is_file() or (not overwrite and any((out / name).exists() for name in (FIGURES, PLOT))):
        raise InputError(
            f"{out} is taken: choose another folder, or add --overwrite to replace results"
        )
    items = items_of_people(folders)
    check_enough_people({(item.person, item.label) for item in items})
    examples = gather(items, Reader(TrackerSettings(model_dir=model_dir)), with_bar, changed=True)
    check_enough_people({(example.person, example.label) for example in examples})
    folds = list(leave_out(examples))
    results = {}
    print(table_row())
    for method in METHODS:
        results[method] = score(method, folds, orders)
        print(table_row(method, results[method]), flush=True)
    write_results(results, folds[0].model.labels, out)
    print(f"Open {out / PLOT}")
