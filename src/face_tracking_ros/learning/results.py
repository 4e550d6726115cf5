"""An evaluation's results: a table, a file of figures and a confusion plot."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from face_tracking_ros.atomic import atomic_path
from face_tracking_ros.learning.experiments import DEFAULT, Method
from face_tracking_ros.learning.streams import Verdict, confusion, mean_recall, recalls_by_person

FIGURES, PLOT = "evaluation.json", "confusion.png"
_PLOTTED = {
    "The paper's exemplars, adapted": Method(
        DEFAULT.experiment, "exemplars", "both", "constrained"
    ),
    "Discriminant, adapted (default)": DEFAULT,
}

Results = Mapping[Method, Sequence[Verdict]]


def table_row(method: Method | None = None, verdicts: Sequence[Verdict] = ()) -> str:
    """Return one line of the table, or its header."""
    cells = ("experiment", "classifier", "features", "adaptation")
    if not method:
        return "".join(f"{cell:18}" for cell in cells) + "mean recall"
    recall = f"{mean_recall(verdicts):.1%}" if verdicts else "too few clips"
    return "".join(f"{getattr(method, cell):18}" for cell in cells) + recall


def write_results(results: Results, labels: Sequence[str], folder: Path) -> None:
    """Write the figures and the plot."""
    rows = [
        {
            **asdict(method),
            "mean_recall": mean_recall(verdicts),
            "by_person": recalls_by_person(verdicts),
            "confusion": [
                None if np.isnan(row).any() else row.tolist() for row in confusion(verdicts)
            ],
        }
        for method, verdicts in results.items()
        if verdicts
    ]
    with atomic_path(folder / FIGURES) as partial:
        partial.write_text(json.dumps({"version": 1, "labels": labels, "results": rows}, indent=1))
    side = 2.2 + 0.45 * len(labels)
    figure = Figure((2 * side, side), layout="constrained")
    for axes, (title, method) in zip(figure.subplots(1, 2), _PLOTTED.items(), strict=True):
        _draw(axes, title, results[method], labels)
    with atomic_path(folder / PLOT) as partial:
        figure.savefig(partial, dpi=100)


def _draw(axes: Axes, title: str, verdicts: Sequence[Verdict], labels: Sequence[str]) -> None:
    shares = confusion(verdicts)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares):
        text, colour = (
            "" if np.isnan(share) else f"{share:.0%}",
            "white" if share > 0.55 else "black",
        )
        axes.text(column, row, text, color=colour, ha="center", va="center")
    axes.set_xticks(range(len(labels)), labels, rotation=35, ha="right", parse_math=False)
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    axes.set(xlabel="read as", ylabel="labelled", title=f"{title}: {mean_recall(verdicts):.0%}")
