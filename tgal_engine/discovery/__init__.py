"""From a folder, as a pipeline or a person left it, to a proposed study table."""
