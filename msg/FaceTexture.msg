# One face in one image, free of its pose and of its geometric motion. Its stamp and frame are
# those of the FaceTextureArray around it.

# HeadPose.id of the face.
uint32 id

# The square texture map, bgr8 or mono8 like the camera's image, and black around the face.
sensor_msgs/Image image

# mono8, of the same size: 255 where the camera sees the skin as well as it would from the front,
# falling to 0 where it is edge-on, turned away or outside the image.
sensor_msgs/Image confidence

# One value for each of FaceTextureArray.animation_unit_names, against the mean face: 0 is at
# rest, 1 a strong movement.
float32[] animation_units

# x, y, z of each vertex of the built-in mesh in turn, in metres: the face as measured, turned and
# scaled onto the mean face.
float32[] shape

# How far the face is turned from looking straight at the camera, in radians. Signs are HeadPose's.
float32 view_yaw
float32 view_pitch

# The face's size in the image: how many pixels apart its pupils would be from the front.
float32 pupil_distance

# The logit of the landmark network's belief in a face, when it last looked.
float32 presence

# Whether the landmark network looked at this very image. In between, optical flow moves the mesh.
bool measured

# Whether the face is new, or is back after a loss or a cut.
bool resumed
