"""Pose, proportions, eyes, mouth, expression and gaze."""
