"""Opens a model's tokenizer from tokenizer.json, or from the older files that many models have."""

import struct
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from quoth.engine.checkpoint import read_model_json
from quoth.errors import ModelError, QuothError, first_line, needs_extra

VOCABULARIES = (
    "tokenizer.json",
    "vocab.txt",
    "vocab.json",
    "sentencepiece.bpe.model",
    "spiece.model",
    "spm.model",
)
TOKENIZER_FILES = (
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "merges.txt",
    *VOCABULARIES,
)
_WORDPIECE_CLASSES = ("bert", "distilbert", "electra", "mobilebert")


def open_tokenizer(folder: Path) -> Tokenizer:
    """The tokenizer that transformers would make of this folder."""
    if not any((folder / name).is_file() for name in VOCABULARIES):
        raise ModelError(f"{folder} has no tokenizer; save tokenizer.json beside the weights")
    try:
        return _open(folder)
    except QuothError:
        raise
    except Exception as error:  # the tokenizers package raises nothing more exact
        raise ModelError(
            f"cannot read the tokenizer in {folder} ({first_line(error)}); "
            "fetch or copy the model again"
        ) from error


def _open(folder: Path) -> Tokenizer:
    settings = _optional_json(folder / "tokenizer_config.json")
    if (folder / "tokenizer.json").is_file():
        return _as_configured(Tokenizer.from_file(str(folder / "tokenizer.json")), settings)
    config = _optional_json(folder / "config.json")
    name = settings.get("tokenizer_class") or config.get("tokenizer_class")
    family = str(name or config.get("model_type", "bert")).lower().replace("-", "")
    family = family.removesuffix("fast").removesuffix("tokenizer")
    if family in _WORDPIECE_CLASSES:
        tokenizer = _wordpiece(folder)
    elif family == "roberta":
        tokenizer = _byte_level(folder)
    elif family == "xlmroberta":
        tokenizer = _xlm_roberta(folder)
    else:
        with needs_extra("train", f"the tokenizer in {folder}"):
            from transformers import AutoTokenizer
        loaded: Any = AutoTokenizer.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False
        )
        return Tokenizer.from_str(loaded.backend_tokenizer.to_str())
    added = _optional_json(folder / "added_tokens.json")
    tokenizer.add_tokens(sorted(added, key=added.__getitem__))
    return _as_configured(tokenizer, settings)


def _as_configured(tokenizer: Tokenizer, settings: dict[str, Any]) -> Tokenizer:
    """As in transformers, tokenizer_config.json has the last word."""
    normalizer, splitter = tokenizer.normalizer, tokenizer.pre_tokenizer
    if isinstance(normalizer, normalizers.BertNormalizer):
        normalizer.lowercase = settings.get("do_lower_case", normalizer.lowercase)
        normalizer.strip_accents = settings.get("strip_accents", normalizer.strip_accents)
        normalizer.handle_chinese_chars = settings.get(
            "tokenize_chinese_chars", normalizer.handle_chinese_chars
        )
    if isinstance(splitter, pre_tokenizers.ByteLevel):
        splitter.add_prefix_space = settings.get("add_prefix_space", splitter.add_prefix_space)
    return tokenizer


def _wordpiece(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece.from_file(str(folder / "vocab.txt"), unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(*_marks(tokenizer, "[SEP]", "[CLS]"))
    return tokenizer


def _byte_level(folder: Path) -> Tokenizer:
    model = models.BPE.from_file(str(folder / "vocab.json"), str(folder / "merges.txt"))
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.post_processor = _roberta_pair(tokenizer)
    return tokenizer


def _xlm_roberta(folder: Path) -> Tokenizer:
    # SentencePiece's ModelProto: pieces are field 1 (text 1, score 2), the normaliser is field 3.
    model = _protobuf_fields((folder / "sentencepiece.bpe.model").read_bytes())
    pieces = [dict(_protobuf_fields(piece)) for number, piece in model if number == 1]
    scored = [(p[1].decode(), struct.unpack("f", struct.pack("I", p[2]))[0]) for p in pieces[3:]]
    specials = ["<s>", "<pad>", "</s>", "<unk>"]  # fairseq's order replaces SentencePiece's three
    tokenizer = Tokenizer(models.Unigram([*((s, 0.0) for s in specials), *scored], unk_id=3))
    tokenizer.add_special_tokens(specials)
    if character_map := dict(_protobuf_fields(dict(model)[3])).get(2):
        tokenizer.normalizer = normalizers.Precompiled(character_map)
    steps = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    tokenizer.post_processor = _roberta_pair(tokenizer)
    return tokenizer


def _protobuf_fields(message: bytes) -> list[tuple[int, Any]]:
    from google.protobuf.empty_pb2 import Empty
    from google.protobuf.unknown_fields import UnknownFieldSet

    return [
        (field.field_number, field.data) for field in UnknownFieldSet(Empty.FromString(message))
    ]


def _roberta_pair(tokenizer: Tokenizer) -> processors.RobertaProcessing:
    separator, classifier = _marks(tokenizer, "</s>", "<s>")
    return processors.RobertaProcessing(separator, classifier, trim_offsets=False)


def _marks(tokenizer: Tokenizer, *tokens: str) -> list[Any]:
    return [(token, tokenizer.token_to_id(token)) for token in tokens]


def _optional_json(path: Path) -> dict[str, Any]:
    return read_model_json(path) if path.is_file() else {}
