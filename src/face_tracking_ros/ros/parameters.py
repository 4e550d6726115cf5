"""A node's ROS parameters, derived from its groups of settings."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from face_tracking_ros.errors import FaceTrackingError
from face_tracking_ros.media.sources import redact
from face_tracking_ros.settings.declare import Setting, Settings

S = TypeVar("S", bound=Settings)


class Parameters:
    """Declares the parameters, and keeps the settings in step with them."""

    def __init__(
        self, node: Node, groups: Iterable[type[Settings]], on_change: Callable[[set[str]], None]
    ) -> None:
        """`on_change` sees the new settings, and refuses them by raising FaceTrackingError."""
        self._on_change = on_change
        # rclpy has no public way to see the values that were given but never declared.
        self.given = {name: given.value for name, given in node._parameter_overrides.items()}
        self._groups = {group: _changed(group(), self.given) for group in groups}
        for group, settings in self._groups.items():
            for name, declared in group.declared().items():
                value = getattr(settings, name)
                if isinstance(value, str):
                    # Parameters are broadcast on /parameter_events, which bags record.
                    value = redact(value)
                if not node.has_parameter(name):
                    value = list(value) if isinstance(value, tuple) else value
                    node.declare_parameter(name, value, _describe(declared), ignore_override=True)
        node.add_on_set_parameters_callback(self._on_set)

    def __getitem__(self, group: type[S]) -> S:
        return cast(S, self._groups[group])

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        values, before = {each.name: each.value for each in parameters}, self._groups
        try:
            self._groups = {group: _changed(old, values) for group, old in before.items()}
            changed = {
                name
                for group, old in before.items()
                for name in group.declared()
                if getattr(old, name) != getattr(self._groups[group], name)
            }
            if changed:
                self._on_change(changed)
        except Exception as error:  # whatever went wrong, the caller is owed an answer
            self._groups = before
            reason = str(error) if isinstance(error, FaceTrackingError) else repr(error)
            return SetParametersResult(successful=False, reason=redact(reason))
        return SetParametersResult(successful=True)


def _changed(settings: S, values: Mapping[str, Any]) -> S:
    changes = {}
    for name, declared in settings.declared().items():
        if name in values:
            value = values[name]
            if isinstance(declared.default, str) and type(value) is int:
                value = str(value)  # YAML reads `source: 0` as a number
            elif isinstance(declared.default, tuple) and value is None:
                value = ()  # and ROS reads `[]` as no value
            changes[name] = value
    return replace(settings, **changes)


def _describe(setting: Setting) -> ParameterDescriptor:
    # The settings check types themselves, and take `1` for `1.0` where ROS would not.
    descriptor = ParameterDescriptor(description=setting.doc, dynamic_typing=True)
    if setting.choices:
        descriptor.additional_constraints = f"one of {', '.join(setting.choices)}"
    if setting.bounds:
        low, high = map(type(setting.default), setting.bounds)
        if isinstance(setting.default, int):
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor
