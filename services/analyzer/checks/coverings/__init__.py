"""What hides the face: hair, glasses, hats and masks."""
