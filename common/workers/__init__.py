"""Worker processes, in which every photo is decoded under limits of time and memory."""
