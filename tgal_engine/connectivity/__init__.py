"""From region signals to one connectivity matrix for each step."""
