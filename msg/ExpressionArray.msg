# The expression of every face in one image. It is sent also when there is no face.

# The image's own header.
std_msgs/Header header

# In the order of HeadPoseArray.faces.
FaceExpression[] faces

# The model's labels, and then any that have been taught. Empty when there is no face.
string[] labels

# What each value of FaceExpression.action_units moves.
string[] action_unit_names
