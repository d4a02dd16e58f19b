"""From matrices to communities, in NumPy: profiles, the study-wide template and decoding."""
