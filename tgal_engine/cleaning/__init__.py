"""Taking drift, motion and other nuisance out of region signals."""
