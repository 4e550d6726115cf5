"""Runs in the peer's own environment: MediaPipe Face Mesh on the frames that it is sent.

Each line of input names a .npy file of BGR frames, after `video` or `stills` to start afresh.
The landmarks and CPU times are written beside it.
"""

import sys
import time

import mediapipe
import numpy as np

for line in sys.stdin:
    mode, faces, path = line.strip().split(" ", 2)
    if mode != "more":
        mesh = mediapipe.solutions.face_mesh.FaceMesh(mode == "stills", max_num_faces=int(faces))
    frames = np.load(path)
    landmarks, cpu_s = np.full((len(frames), 468, 3), np.nan), np.zeros(len(frames))
    results = []
    for index, rgb in enumerate(np.ascontiguousarray(frames[..., ::-1])):
        began = time.process_time()
        results.append(mesh.process(rgb).multi_face_landmarks)
        cpu_s[index] = time.process_time() - began
    for index, found in enumerate(results):
        if found:
            landmarks[index] = [(point.x, point.y, point.z) for point in found[0].landmark]
    np.savez(path + ".npz", landmarks=landmarks, cpu_s=cpu_s)
    print("done", flush=True)
