"""Reading the files that users bring, and the project file."""
