# The parameters of look_at_people.launch.py, at their defaults. Copy this file, and pass the copy
# as params_file. docs/robot.md explains them, and docs/nodes.md lists the rest.
/**:
  ros__parameters:
    # No joint moves until it is named, here or as a launch argument.
    pan_joint: ""
    tilt_joint: ""

    # These only ever narrow the limits in the URDF.
    pan_min_deg: -180.0
    pan_max_deg: 180.0
    tilt_min_deg: -180.0
    tilt_max_deg: 180.0
    max_speed_deg_s: 60.0

    # The camera's optical frame in TF, for a device or stream. A topic's images name their own.
    frame_id: ""
    # The robot's face, if the camera does not ride on the head.
    aim_frame: ""
    # On a mobile robot, odom: then the base's turns do not pass for shakes of the head.
    fixed_frame: ""
    # TF frames that people may face. ROS cannot read an empty list, so this is commented out.
    # target_frames: [screen, gripper]

    attend_to: facing
    attention_switch_s: 1.0
    attention_linger_s: 2.0
    facing_enter_deg: 20.0
    facing_leave_deg: 30.0
    facing_dwell_s: 0.3

    stale_after_s: 0.5
    camera_delay_s: 0.0
