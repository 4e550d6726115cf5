"""Command-line flags, derived from the settings' declarations."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from face_tracking_ros.settings.declare import Setting, Settings

_METAVARS = {int: "N", float: "NUMBER", str: "TEXT", tuple: "NAME"}


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each parameter whose type is a Settings class by a flag for each of its fields."""
    groups: dict[str, type[Settings]] = {}
    parameters = []
    for name, parameter in inspect.signature(command).parameters.items():
        kind = parameter.annotation
        if type(kind) is type and issubclass(kind, Settings):
            groups[name] = kind
            parameters += [_flag(*declared) for declared in kind.declared().items()]
        else:
            parameters.append(parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY))

    @functools.wraps(command)
    def gathered(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field: values.pop(field) for field in group.declared()})
        command(**values)

    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathered


def _flag(name: str, setting: Setting) -> inspect.Parameter:
    flag, kind = name.replace("_", "-"), type(setting.default)
    option = typer.Option(
        f"--{flag}/--no-{flag}" if setting.default is True else f"--{flag}",
        help=setting.doc,
        metavar="|".join(setting.choices) or _METAVARS.get(kind),
        show_default=bool(setting.default),
    )
    annotation: Any = Annotated[list[str] if kind is tuple else kind, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=setting.default, annotation=annotation
    )
