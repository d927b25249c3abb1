"""What the models see: the features of a method at a moment, and those of a change."""
