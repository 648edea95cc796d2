"""From a question and a text to an answer: tokens, windows, decoding and the model folder."""
