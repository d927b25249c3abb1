"""Ogino, Higo and Kusumoto (2021): "Evaluating Bug Prediction under Realistic Settings"."""
