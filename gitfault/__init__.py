"""Ranks Java methods by the faults that they are expected to hold."""

__version__ = "0.1.0"
