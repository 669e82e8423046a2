"""Exposure, colour, shadows and flash."""
