"""What head movements mean: facing, nods and shakes. All of it is causal and needs no ROS."""
