"""The face's place in the frame, and the file's form."""
