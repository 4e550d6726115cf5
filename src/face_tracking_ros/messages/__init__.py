"""The core's results as ROS messages and back, written once for the nodes and for bags.

Nothing here imports ROS: a function that builds a message takes a `Make`.
"""
