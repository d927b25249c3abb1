"""Finds the copies that a fix missed: code that still holds what the fix replaced, or lacks what it added.

A twin is a method that resembles a fixed one. `search` runs the steps: `twins` pairs methods by what was mined, and
`shortlist` keeps the best pairs. `edits` splits each fix into edits, `matching` looks for their places in the twin,
and `describing` turns the likely matches into `findings`.
"""
