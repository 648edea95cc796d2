"""The networks, one file each. A file defines a `Config` and a `Network`.

`Network.forward` takes a padded batch and returns [batch, tokens, 2] start and end logits. It need
not mask them: the trainer and the decoder read only the real tokens' logits.

Shapes in comments: B batch, C context tokens, Q question tokens, T either, H hidden width.
"""
