"""Reproduces the two studies: `make reproduce`. None of this is in the wheel."""
