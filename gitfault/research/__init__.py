"""The experiments of Ogino et al. (2021) and Arisholm et al. (2010). Needs the `study` extra."""
