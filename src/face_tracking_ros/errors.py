"""The one family of errors that users can cause."""


class FaceTrackingError(Exception):
    """Something that the user can mend. The message is one line that says what to do."""


class InputError(FaceTrackingError):
    """A file, device or image is missing or cannot be understood."""


class SettingError(FaceTrackingError):
    """A setting has a name or value that is not allowed."""


class ModelError(FaceTrackingError):
    """A network, trained model or profile is missing, damaged or mismatched."""


class EstimatorError(FaceTrackingError):
    """An estimator plugin is unknown, cannot be loaded or misbehaves."""
