"""The text of our messages, which a bag embeds so that it opens without this package."""

from face_tracking_ros.package_data import MESSAGE_FOLDER


def message_definitions() -> dict[str, str]:
    """Return each definition by its type's name, such as `face_tracking_ros/msg/HeadPose`."""
    return {
        f"face_tracking_ros/msg/{path.stem}": path.read_text(encoding="utf-8")
        for path in sorted(MESSAGE_FOLDER.glob("*.msg"))
    }
