"""The model of changes: for each method that a change adds or edits, the chance that it brings a fault in."""
