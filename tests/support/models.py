"""Real architectures at toy size, with random weights, and real tokenizers."""

import shutil
import string

from quoth.reading.hub import hub_folder
from quoth.reading.presets import TINYROBERTA, HubModel

TOKENIZER_MODELS = {
    "wordpiece": HubModel("google-bert/bert-base-uncased"),
    "byte-level": TINYROBERTA,
    "sentencepiece": HubModel("FacebookAI/xlm-roberta-base"),
}
LETTERS = string.ascii_lowercase + string.digits
PIECES = [
    *("[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]"),
    *LETTERS,
    *string.punctuation,
    *(f"##{letter}" for letter in LETTERS),
    *("the", "of", "in", "is", "was", "who", "what", "where", "when", "lives", "works", "at"),
]


def tokenizer_folder(kind):
    return hub_folder(TOKENIZER_MODELS[kind], None, weights=False)


def copy_files(source, target, *names):
    target.mkdir(exist_ok=True)
    for name in names:
        shutil.copyfile(source / name, target / name)
    return target


def tiny_network(model_type, *, answer_head=True, seed=0, spread=0.1, **changes):
    import torch
    from transformers import AutoConfig, AutoModel, AutoModelForQuestionAnswering

    if model_type == "distilbert":
        sizes = {"dim": 32, "hidden_dim": 64, "n_layers": 2, "n_heads": 4}
    else:
        sizes = {"hidden_size": 32, "intermediate_size": 64}
        sizes |= {"num_hidden_layers": 2, "num_attention_heads": 4}
    config = AutoConfig.for_model(
        model_type, **{"vocab_size": len(PIECES), "pad_token_id": 1} | sizes | changes
    )
    torch.manual_seed(seed)
    network = (AutoModelForQuestionAnswering if answer_head else AutoModel).from_config(config)
    with torch.no_grad():  # biases of 0 and norms of 1 would hide a mix-up among them
        for parameter in network.parameters():
            parameter += spread * torch.randn_like(parameter)
    return network.eval()


def save_tokenizer(folder):
    (folder / "vocab.txt").write_text("\n".join(PIECES) + "\n")
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "BertTokenizer"}')
    return folder


def save_tiny_model(folder, model_type, **options):
    tiny_network(model_type, **options).save_pretrained(folder)
    return save_tokenizer(folder)
