"""The stages of an analysis. The window, the command line and scripts all call these."""
