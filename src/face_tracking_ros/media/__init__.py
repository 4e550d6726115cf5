"""Videos, photos, cameras, streams, bags and calibration files. None of it needs ROS."""
