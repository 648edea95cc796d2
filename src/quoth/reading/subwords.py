"""WordPiece, byte-level BPE and SentencePiece tokens, with offsets in characters."""

import re

import numpy as np
import tokenizers
from numpy.typing import NDArray
from tokenizers import Regex, normalizers, pre_tokenizers

from quoth.engine.interface import Inputs
from quoth.errors import ModelError
from quoth.reading.tokens import Ids, Tokens


class SubwordTokenizer:
    """A Hugging Face tokenizer. Nothing changes it once built, so threads can share it."""

    def __init__(self, backend: tokenizers.Tokenizer, *, verbatim: bool = False) -> None:
        """Unless `verbatim`, line endings, runs of spaces and decomposed accents look the same
        to the network however they were saved. Offsets refer to the original either way.
        """
        backend.no_truncation()
        backend.no_padding()
        _read_special_tokens_as_text(backend)
        if not verbatim:
            tidy = [normalizers.Replace(Regex(r"[\s\x{feff}]+"), " "), normalizers.NFC()]
            own = [backend.normalizer] if backend.normalizer else []
            backend.normalizer = normalizers.Sequence([*tidy, *own])
        self._backend = backend
        self.verbatim = verbatim

        # The layout of a pair is learnt from an example, whichever post-processor makes it.
        pair = backend.encode("a", "a")
        question, context = (
            [at for at, sequence in enumerate(pair.sequence_ids) if sequence == wanted]
            for wanted in (0, 1)
        )
        if not question or not context or len(question) + len(context) == len(pair):
            raise ModelError(
                "this tokenizer has no special token to stand for 'no answer'; "
                "choose a BERT-like encoder"
            )
        gaps = (
            slice(question[0]),
            slice(question[-1] + 1, context[0]),
            slice(context[-1] + 1, None),
        )
        self._before, self._between, self._after = (
            np.array(pair.ids[gap], np.int64) for gap in gaps
        )
        self._segments = np.array(
            [
                *pair.type_ids[gaps[0]],
                pair.type_ids[question[0]],
                *pair.type_ids[gaps[1]],
                pair.type_ids[context[0]],
                *pair.type_ids[gaps[2]],
            ],
            np.int64,
        )

    @property
    def size(self) -> int:
        """How many ids it can give."""
        return int(self._backend.get_vocab_size(with_added_tokens=False))

    def split(self, text: str) -> Tokens:
        """The text's tokens, with no special ones added or recognised."""
        encoding = self._backend.encode(text, add_special_tokens=False)
        offsets = np.array(encoding.offsets, np.int64).reshape(-1, 2)
        return Tokens(np.array(encoding.ids, np.int32), offsets)

    def overhead(self, question_tokens: int) -> int:
        """The question and the special tokens share the window with the context."""
        return len(self._before) + question_tokens + len(self._between) + len(self._after)

    def pack(self, question: Ids, context: Ids) -> Inputs:
        """Token ids and segment ids."""
        repeats = np.ones_like(self._segments)
        repeats[len(self._before)] = len(question)
        repeats[len(self._before) + 1 + len(self._between)] = len(context)
        parts = [self._before, question, self._between, context, self._after]
        return {
            "input_ids": np.concatenate(parts),
            "token_type_ids": np.repeat(self._segments, repeats),
        }

    def slots(self, question_tokens: int, context_tokens: int) -> NDArray[np.int64]:
        """The classifier token stands for "no answer". It comes first, or in XLNet last."""
        first = len(self._before) + question_tokens + len(self._between)
        slots = np.arange(first - 1, first + context_tokens)
        slots[0] = 0 if len(self._before) else first + context_tokens + len(self._after) - 1
        return slots


def _read_special_tokens_as_text(backend: tokenizers.Tokenizer) -> None:
    backend.encode_special_tokens = True
    specials = [t.content for t in backend.get_added_tokens_decoder().values() if t.special]
    if specials and isinstance(backend.model, tokenizers.models.Unigram):
        # These are also ordinary pieces of a SentencePiece vocabulary, so break each one apart.
        openings = "|".join(f"{re.escape(s[0])}(?={re.escape(s[1:])})" for s in specials)
        own = [backend.pre_tokenizer] if backend.pre_tokenizer else []
        apart = pre_tokenizers.Split(Regex(openings), "merged_with_previous")
        backend.pre_tokenizer = pre_tokenizers.Sequence([*own, apart])
