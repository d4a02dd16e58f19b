"""Widgets that know nothing of the state."""
