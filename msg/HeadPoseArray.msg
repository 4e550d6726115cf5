# Every head in one image. It is sent for each image that is tracked, also when there is no face.

# The image's own header: when it was taken, and the camera's optical frame.
std_msgs/Header header

# The main face first.
HeadPose[] faces

# What each value of HeadPose.animation_units moves.
string[] animation_unit_names

# The camera model that the poses were measured with, for the image's own size: no binning and no
# region of interest. Project HeadPose.vertices through it to draw on the image.
sensor_msgs/CameraInfo camera

# False when there was no calibration and the focal length is a guess. Distances are then rough.
bool calibrated
