"""The components that follow from where things lie: faces, lids, lips, margins and pose."""

import math

import numpy as np

from passframe.common.detection import Detection
from passframe.common.face import LOWER_LIP, UPPER_LIP, Face, Landmarks

_LOWER_LID, _UPPER_LID = slice(1, 8), slice(9, 16)


def geometry_values(detection: Detection, face: Face) -> dict[str, float]:
    """Native values by name. Those that need landmarks are absent without them."""
    eyes = face.eyes
    frame = detection.frame
    middle = frame.transform.point(eyes.midpoint)
    columns = [frame.transform.point(eye).x for eye in (eyes.image_left, eyes.image_right)]
    eye_distance = eyes.distance * frame.transform.scale
    eyes_to_chin = math.dist(eyes.midpoint, face.head.chin)
    framed_eyes_to_chin = eyes_to_chin * frame.transform.scale
    second_size = max((box.size for box in detection.rivals), default=0.0)
    smaller, larger = sorted((second_size, face.box.size))
    values = {
        "SingleFacePresent": (smaller / larger) ** 2,
        "InterEyeDistance": eyes.distance / math.cos(math.radians(face.pose.yaw or 0)),
        "HeadSize": framed_eyes_to_chin / frame.height,
        "LeftwardCropOfTheFaceImage": min(columns) / eye_distance,
        "RightwardCropOfTheFaceImage": (frame.width - max(columns)) / eye_distance,
        "MarginAboveOfTheFaceImage": middle.y / framed_eyes_to_chin,
        "MarginBelowOfTheFaceImage": (frame.height - middle.y) / framed_eyes_to_chin,
        "HeadPoseRoll": face.pose.roll,
    }
    if face.pose.yaw is not None and face.pose.pitch is not None:
        values["HeadPoseYaw"] = face.pose.yaw
        values["HeadPosePitch"] = face.pose.pitch
    if face.landmarks is not None:
        values["EyesOpen"] = _smaller_lid_gap(face.landmarks) / eyes_to_chin
        values["MouthClosed"] = _lip_gap(face.landmarks) / eyes_to_chin
    return values


def _smaller_lid_gap(landmarks: Landmarks) -> float:
    gaps = np.linalg.norm(landmarks.lids[:, _UPPER_LID] - landmarks.lids[:, _LOWER_LID], axis=2)
    return float(gaps.max(axis=1).min())


def _lip_gap(landmarks: Landmarks) -> float:
    gaps = np.linalg.norm(landmarks.mesh[UPPER_LIP, :2] - landmarks.mesh[LOWER_LIP, :2], axis=1)
    return float(gaps.max())
