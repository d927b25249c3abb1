"""The metrics and labels of the two papers, for methods and for classes."""
