"""Runs any question-answering checkpoint through transformers, on any torch device."""

import inspect
import threading
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForQuestionAnswering
from transformers.utils import logging

from quoth.engine.interface import Floats, Head, Inputs
from quoth.errors import InputError, ModelError, first_line


class TorchEngine:
    """One unpadded float32 window at a time, like the ONNX engine."""

    precision = "float32"
    streams = 1

    def __init__(self, folder: Path, *, head: Head, device: str, threads: int) -> None:
        self._device = usable_device(device)
        network, missing = load_pretrained(folder)
        if missing:
            raise ModelError(
                f"{folder} lacks the tensor {missing[0]}; "
                "choose a model that was trained for question answering"
            )
        self._network = network.to(self._device).eval()
        self._takes_segments = takes_segments(network)
        self._head = head
        self._threads = threads
        self._lock = threading.Lock()

    def run(self, inputs: Inputs, *, alone: bool) -> Floats:
        """Return [tokens, 2] start and end logits."""
        names = ["input_ids", "token_type_ids"] if self._takes_segments else ["input_ids"]
        batch = {name: torch.tensor(inputs[name][None], device=self._device) for name in names}
        with self._lock, torch.inference_mode():
            before = torch.get_num_threads()
            torch.set_num_threads(self._threads)
            try:
                output = self._network(**batch, attention_mask=torch.ones_like(batch["input_ids"]))
            finally:
                torch.set_num_threads(before)
        start, end = output.start_logits[0], output.end_logits[0]
        if self._head == "multiplicative":
            end = start * end
        return torch.stack([start, end], dim=1).cpu().numpy()


def load_pretrained(folder: Path) -> tuple[Any, list[str]]:
    """The folder's network with an answer head, and the names of the tensors that it lacked."""
    logging.disable_progress_bar()
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # what is missing is for the caller to judge
    try:
        network, report = AutoModelForQuestionAnswering.from_pretrained(
            folder,
            use_safetensors=True,
            trust_remote_code=False,
            local_files_only=True,
            dtype=torch.float32,
            output_loading_info=True,
        )
    except (OSError, ValueError, RuntimeError) as error:
        raise ModelError(
            f"transformers cannot open {folder} ({first_line(error)}); "
            "choose an encoder that it has a question-answering class for"
        ) from error
    finally:
        logging.set_verbosity(verbosity)
    return network, sorted(report["missing_keys"])


def takes_segments(network: Any) -> bool:
    """Whether it has an embedding that tells the context from the question."""
    accepts = "token_type_ids" in inspect.signature(network.forward).parameters
    return accepts and getattr(network.config, "type_vocab_size", 2) > 1


def usable_device(name: str) -> torch.device:
    """The torch device of that name, once it has held a tensor."""
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"device {name!r} cannot be used ({first_line(error)}); "
            "use 'cpu', or install a torch that supports it"
        ) from error
