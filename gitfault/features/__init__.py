"""Product, delta and process measures of each method and class at a given moment."""
