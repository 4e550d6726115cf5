"""How a setting is declared and checked."""

import dataclasses
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any, TypeVar

from face_tracking_ros.errors import SettingError

T = TypeVar("T")

_KINDS: dict[type, tuple[type | tuple[type, ...], str]] = {
    bool: (bool, "true or false"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text"),
    tuple: ((tuple, list), "a list of names"),
}


@dataclass(frozen=True)
class Setting:
    """One setting. Its type is that of its default: bool, int, float, str or a tuple of str."""

    default: Any
    doc: str
    bounds: tuple[float, float] | None
    choices: tuple[str, ...]

    def checked(self, name: str, value: Any) -> Any:
        """Return the value in the setting's own type, or raise SettingError."""
        kind = type(self.default)
        accepted, described = _KINDS[kind]
        if isinstance(value, PathLike):
            value = fspath(value)
        if not isinstance(value, accepted) or (isinstance(value, bool) and kind is not bool):
            raise SettingError(f"{name} must be {described}, not {value!r}")
        value = kind(value)
        if self.bounds and not self.bounds[0] <= value <= self.bounds[1]:
            low, high = self.bounds
            raise SettingError(f"{name} must be from {low:g} to {high:g}, not {value:g}")
        if self.choices and value not in self.choices:
            raise SettingError(f"{name} must be one of {', '.join(self.choices)}, not {value!r}")
        return value


def setting(
    default: T,
    doc: str,
    *,
    bounds: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
) -> T:
    """Declare a field of a Settings dataclass."""
    declared = Setting(default, doc, bounds, choices)
    return dataclasses.field(default=default, metadata={"setting": declared})


@dataclass(frozen=True)
class Settings:
    """A group of settings, checked whenever it is made or replaced."""

    @classmethod
    def declared(cls) -> dict[str, Setting]:
        """Return the settings by name, in the order of their declaration."""
        return {field.name: field.metadata["setting"] for field in dataclasses.fields(cls)}

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            object.__setattr__(self, name, declared.checked(name, getattr(self, name)))
