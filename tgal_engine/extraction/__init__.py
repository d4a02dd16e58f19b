"""From a scan and an atlas to region signals."""
