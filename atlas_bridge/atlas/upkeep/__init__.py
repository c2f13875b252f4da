"""Taking back, deleting, renaming and repairing what was published, without losing what people added."""
