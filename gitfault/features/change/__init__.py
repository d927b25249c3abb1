"""The features by which a change is judged: what it does to each method, and what was known of that method before.

They need only the change's own rows and a `Background`, so they cost the same on any history. None is about people.
After any change here, rebuild the prior with `training/train_change_prior.py`. A test fails until you do.
"""

from gitfault.features.change.background import Background
from gitfault.features.change.edit_features import ChangeFeatures

__all__ = ["Background", "ChangeFeatures"]
