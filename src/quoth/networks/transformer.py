"""Any Hugging Face encoder with an answer head, as in Devlin et al., "BERT" (2019)."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel

from quoth.engine.encoder import is_supported
from quoth.engine.fallback import load_pretrained, takes_segments
from quoth.engine.interface import Head
from quoth.errors import ModelError
from quoth.networks.layers import Batch, Dropout, attend
from quoth.settings import Share


@dataclass(frozen=True, kw_only=True)
class Config:
    """The encoder's own sizes come from its checkpoint."""

    head: Head = "linear"
    dropout: Share | None = None
    """In place of the encoder's own. A step is faster at 0."""
    freeze_embeddings: bool = False
    freeze_share: float = 0.0
    """The share of the layers, from the bottom and with the embeddings, that is not trained."""


class Network(nn.Module):
    """One linear layer gives each token a start and an end logit."""

    def __init__(self, config: Config, encoder: Path) -> None:
        super().__init__()
        self.head = config.head
        self.pretrained, missing = load_pretrained(encoder)
        if absent := [name for name in missing if "qa_outputs" not in name]:
            raise ModelError(f"{encoder} lacks the tensor {absent[0]}; choose a whole encoder")
        if missing and self.head == "multiplicative":
            # A product of two logits near 0 has almost no gradient, so start its first factor at 1.
            nn.init.ones_(self.pretrained.qa_outputs.bias[:1])
        self.takes_segments = takes_segments(self.pretrained)
        _freeze(self.pretrained, config)
        if is_supported(self.pretrained.config.to_dict()):  # these are known to attend plainly
            AttentionInterface.register("quoth", _attention)
            AttentionMaskInterface.register("quoth", AttentionMaskInterface()["sdpa"])
            self.pretrained.set_attn_implementation("quoth")
        for module in list(self.pretrained.modules()):
            for name, child in module.named_children():
                if type(child) is nn.Dropout:
                    share = child.p if config.dropout is None else config.dropout
                    setattr(module, name, Dropout(share))

    def forward(self, batch: Batch) -> Tensor:
        inputs = {"input_ids": batch["input_ids"], "attention_mask": batch["input_mask"].long()}
        if self.takes_segments:
            inputs["token_type_ids"] = batch["token_type_ids"]
        output = self.pretrained(**inputs)
        start, end = output.start_logits.float(), output.end_logits.float()  # [B, T]
        if self.head == "multiplicative":
            # Nothing is masked yet: two masked logits would multiply into a huge positive one.
            end = start * end
        return torch.stack([start, end], dim=2)


def _attention(_: nn.Module, *parts: Any, dropout: float = 0.0, **__: Any) -> tuple[Tensor, None]:
    query, key, value, mask = parts
    return attend(query, key, value, mask, dropout).transpose(1, 2).contiguous(), None


def _freeze(pretrained: PreTrainedModel, config: Config) -> None:
    stacks = [module for module in pretrained.modules() if isinstance(module, nn.ModuleList)]
    layers = stacks[0] if stacks else nn.ModuleList()
    frozen = list(layers)[: int(config.freeze_share * len(layers))]
    if frozen or config.freeze_embeddings:
        frozen.append(
            getattr(pretrained.base_model, "embeddings", pretrained.get_input_embeddings())
        )
    for module in frozen:
        module.requires_grad_(False)
