"""A sentence-embedding model in ONNX form, from a folder or from the Hugging Face hub."""

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from demur.embeddings.encoders import CHARACTERS_READ, EmbeddingError, Vectors, is_folder, unit_rows

# In order of preference.
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_MOST_TOKENS = 128

logger = logging.getLogger(__name__)


class LocalModel:
    is_model, is_remote = True, False

    def __init__(self, name: str) -> None:
        self.name = name
        # The libraries read these as they are imported.
        os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1")
        weights, tokenizer = _in_folder(name) if is_folder(name) else _from_hub(name)
        try:
            self._open(weights, tokenizer)
            self._width = len(self._embed_one("A first question"))
        except Exception as error:  # The two libraries' errors share no other base.
            raise EmbeddingError(f"{name} could not be run: {error}") from error

    def _open(self, weights: Path, tokenizer: Path) -> None:
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        tokenizers.set_max_threads(1)
        self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer)).compile()
        self._truncation = tokenizers.Truncation(max_length=_MOST_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One at a time: in a batch, a quantized model's vector depends on the other texts."""
        rows = np.zeros((len(texts), self._width), np.float32)
        for row, text in zip(rows, texts, strict=True):
            if text.strip():
                row[:] = self._embed_one(text[:CHARACTERS_READ])
        return unit_rows(rows)

    def _embed_one(self, text: str) -> Vectors:
        encoding = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        ids = np.array([encoding.ids], np.int64)
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        mean_of_tokens: Vectors = output.reshape(-1, output.shape[-1]).mean(axis=0)
        return mean_of_tokens


def _in_folder(name: str) -> tuple[Path, Path]:
    folder = Path(name).expanduser()
    weights = next((folder / each for each in _WEIGHTS if (folder / each).is_file()), None)
    if weights is None or not (folder / _TOKENIZER).is_file():
        raise EmbeddingError(
            f"The folder {name} must hold {_TOKENIZER} and one of {', '.join(_WEIGHTS)}."
        )
    return weights, folder / _TOKENIZER


def _from_hub(name: str) -> tuple[Path, Path]:
    """Once the files are in the hub client's cache, the hub is not asked again."""
    with suppress(OSError, ValueError):
        return _fetch(name, local_files_only=True)
    logger.info("Downloading the embedding model %s from the Hugging Face hub", name)
    try:
        return _fetch(name, local_files_only=False)
    except Exception as error:  # Those of the hub client, its HTTP library and the disk.
        raise EmbeddingError(
            f"{name} could not be downloaded from the Hugging Face hub ({type(error).__name__}). "
            "Allow the download, or set DEMUR_EMBEDDING_MODEL to a folder that holds the model."
        ) from error


def _fetch(name: str, *, local_files_only: bool) -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    # It would warn of each retry. A failure is reported once, with what to do about it.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    tokenizer = Path(hf_hub_download(name, _TOKENIZER, local_files_only=local_files_only))
    for weights in _WEIGHTS:
        with suppress(EntryNotFoundError):
            found = hf_hub_download(name, weights, local_files_only=local_files_only)
            return Path(found), tokenizer
    raise FileNotFoundError(_WEIGHTS[0])
