"""Pictures of the state. Views never talk to each other."""
