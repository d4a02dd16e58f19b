"""Controls around the views. They read and set the state, and start workflows."""
