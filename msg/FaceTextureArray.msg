# The texture of every face in one image. It is sent also when there is no face.

# The image's own header.
std_msgs/Header header

# In the order of HeadPoseArray.faces.
FaceTexture[] faces

# What each value of FaceTexture.animation_units moves.
string[] animation_unit_names
