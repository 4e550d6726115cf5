# Where every head in one image points. It is sent also when there is no face.

# The image's own header: when it was taken, and the camera's optical frame.
std_msgs/Header header

# In the order of HeadPoseArray.faces.
HeadGaze[] gazes
