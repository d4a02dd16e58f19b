"""TGAL in torch. Nothing outside this package imports torch."""
