"""A throw-away site, and the simulated traffic that drives it."""
