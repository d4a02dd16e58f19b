"""From an atlas's files to the regions of a study."""
