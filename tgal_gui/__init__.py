"""TGAL Studio's window."""
