"""Arisholm, Briand and Johannessen (2010): which learners and measures predict faulty classes at least cost."""
