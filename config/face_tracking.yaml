# A parameter file to copy, holding the defaults of the settings that are changed most often.
# docs/nodes.md lists them all. Each node takes the keys that it knows from "/**".
#
#   ros2 launch face_tracking_ros one_process.launch.py params_file:=my.yaml
#   face-tracking run --source 0 --ros-args --params-file my.yaml
/**:
  ros__parameters:
    autostart: true
    camera_info: ""
    estimator: cca
    max_faces: 4
    pupil_distance_m: 0.063
    model_dir: ""
