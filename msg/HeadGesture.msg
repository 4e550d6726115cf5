# A nod or a shake of the head. It is sent once, as soon as it is recognised.

string NOD="nod"
string SHAKE="shake"

# The header of the image that completed the gesture.
std_msgs/Header header

# The person's HeadPose.id.
uint32 id

# NOD or SHAKE.
string kind

# How long before the stamp it began, in seconds.
float64 duration

# The mean swing from one extreme to the other, in radians.
float64 amplitude
