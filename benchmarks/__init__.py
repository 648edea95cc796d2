"""Whole-process benchmarks of quoth beside its peers."""
