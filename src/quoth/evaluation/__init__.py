"""Scoring answers against labels."""
