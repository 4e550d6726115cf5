"""Every setting, declared once. ROS parameters, flags and the docs' tables derive from these.

Nothing here imports a heavy library, so that `--help` stays quick.
"""
