"""Finds the copies that a fix missed: code that still holds what the fix replaced, or lacks what it added."""
