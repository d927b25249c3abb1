"""Learn, calibrate, rank and give reasons."""
