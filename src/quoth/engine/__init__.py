"""Windows in, logits out: building graphs and running them."""
