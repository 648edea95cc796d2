"""Bulk answering: streaming, resuming, and the cluster."""
