"""Pose, eyes, mouth, expression and gaze."""
