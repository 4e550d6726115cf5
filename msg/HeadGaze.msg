# Where one person's head points in one image. This is head direction, not eye gaze.
# Its stamp and frame are those of the HeadGazeArray around it.

# The person's HeadPose.id.
uint32 id

# The gaze ray: it starts at the sellion (m) and runs along the head's x axis (a unit vector).
geometry_msgs/Point origin
geometry_msgs/Vector3 direction

# The angle between the ray and the line to the robot, in radians.
float64 off_axis

# Whether the person faces the robot, with hysteresis and a dwell time.
bool facing_robot

# For how long facing_robot has been true, in seconds. Zero while it is false.
float64 facing_duration

# Which of the node's target_frames the person faces. Empty if none.
string faced_frame

# Whether the robot attends to this person. It is true for at most one person in an image.
bool attended
