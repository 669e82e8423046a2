"""Focus, resolution, coding and the print's surface."""
