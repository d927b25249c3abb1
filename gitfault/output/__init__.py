"""Writers. Each turns a result into text, and none computes a figure of its own."""
