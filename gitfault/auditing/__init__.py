"""A language model reads the top of the list, and its ratings count as far as it has earned."""
