"""A simulated study on a schematic rat atlas. It is generated each time, and its truth is known."""
