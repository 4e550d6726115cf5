# One person's head in one image. Its stamp and frame are those of the HeadPoseArray around it.

uint8 FOUND=0     # measured by the landmark network: the face is new, or back after being lost
uint8 TRACKED=1   # measured by the estimator alone
uint8 ANCHORED=2  # measured with the landmark network's help

# Stays with a person through crossings and brief losses. Not reused while the node is configured.
uint32 id

# The lowest number that was free when the face arrived. A later face may take it over.
uint16 slot

# The head's TF frame: face_<slot>, after the node's namespace if it has one.
string child_frame_id

# The head in the camera's optical frame (x right, y down, z forward), in metres.
# The head frame follows REP-155: origin at the sellion, x out of the face, y to the person's
# left, z up. The covariance is of x, y, z (m) and rotation about the camera's x, y, z (rad).
geometry_msgs/PoseWithCovariance pose

# The same orientation as intrinsic z-y-x angles, in radians. All are zero for a face that looks
# straight back along the optical axis, whose quaternion (x, y, z, w) is (0.5, 0.5, -0.5, 0.5).
float64 yaw    # positive turns to the person's left
float64 pitch  # positive looks down
float64 roll   # positive leans to the person's right shoulder

# From 0 to 1: the chance that every angle is within 10 degrees of the truth.
float32 confidence

# FOUND, TRACKED or ANCHORED.
uint8 state

# One value for each of HeadPoseArray.animation_unit_names: 0 is at rest, 1 a strong movement.
float32[] animation_units

# Left, top, width and height of the face in the unrectified image, in pixels, cut to the image.
float32[4] box

# The person's own mesh as animated in this image: x, y, z of each vertex in turn, in the head
# frame, in metres. The order is that of the tracker's mesh file.
float32[] vertices
