"""The experiments of the paper: rival methods, ablations, and telling treated animals from controls."""
