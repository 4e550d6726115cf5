# How one face moves in one image. It says nothing certain of what the person feels.

# HeadPose.id of the face.
uint32 id

# One of ExpressionArray.labels, or "unknown". It lags the probabilities, so as not to flicker.
string label

# The probability of that label, or 0 when it is unknown.
float32 probability

# One for each of ExpressionArray.labels. They sum to 1, and are all equal for an unknown face.
float32[] probabilities

# Why the face is unknown: "small", "turned" or "covered". Otherwise empty.
string reason

# One value for each of ExpressionArray.action_unit_names, against this person's rest, or against
# the mean face while there is no reference: 0 is at rest, 1 a strong movement.
float32[] action_units

# The person's neutral face: "none" yet, "found" with no help, or "given" by the user.
string reference

# "off", "adapting" or "frozen".
string adaptation

# How many seconds of this face the adaptation has seen.
float32 adapted_seconds
