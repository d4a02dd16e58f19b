"""Measures of how good each animal's data are."""
