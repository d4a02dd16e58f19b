"""Data files. They are installed as the package `tgal_resources`, and read through `tgal_engine.resources`."""
