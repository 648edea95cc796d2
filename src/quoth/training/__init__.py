"""Training: recipes, batches, the loop, checkpoints and export."""
