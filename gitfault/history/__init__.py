"""Commits to method changes, identity and line origins. It knows nothing of fixes."""
