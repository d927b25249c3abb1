"""All that only `git fault dataset` and `git fault study` need. No other part of gitfault imports it.

The studies rerun Ogino et al. (2021) and Arisholm et al. (2010) on Java code, and need the `study` extra.
"""
