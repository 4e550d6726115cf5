"""Head pose, texture maps and expressions for ROS 2."""

from pkgutil import extend_path

# Run from a checkout, the generated msg/ and srv/ are found in the installed copy.
__path__ = extend_path(__path__, __name__)
__version__ = "0.1.0"
