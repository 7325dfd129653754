"""What turns texts into vectors: the configured model, or shared words when there is none."""

import logging
import threading
import time
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias

from pydantic import SecretStr

from demur.settings import Settings
from demur.storage.search_terms import content_terms

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# numpy is imported on first use, so that a command or a server that needs none starts quickly.
Vectors: TypeAlias = "NDArray[np.float32]"

# A question's subject is plain from its start, and a model's cost grows with the length.
CHARACTERS_READ = 1000
_WORD_BUCKETS = 1024
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 2.0, 600.0

logger = logging.getLogger(__name__)


class EmbeddingError(Exception):
    """The model gave no vectors. The message is for an administrator, and quotes no text."""


class Encoder(Protocol):
    # Vectors can be compared only if they were made under the same name.
    name: str
    is_model: bool
    # Whether `embed` is a call over the network, for which a page must not wait.
    is_remote: bool

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for each text, or of zeros if nothing in the text could be read."""
        ...


class SharedWords:
    """The hashing trick: the cosine of two rows is about the share of words that both texts use."""

    name, is_model, is_remote = "shared-words", False, False

    def embed(self, texts: Sequence[str]) -> Vectors:
        import numpy as np

        rows = np.zeros((len(texts), _WORD_BUCKETS), np.float32)
        for row, text in zip(rows, texts, strict=True):
            for term in content_terms(text[:CHARACTERS_READ]):
                digest = zlib.crc32(term.encode())
                row[digest % _WORD_BUCKETS] += 1 if digest >> 31 else -1
        return unit_rows(rows)


SHARED_WORDS: Encoder = SharedWords()


def unit_rows(rows: Vectors) -> Vectors:
    lengths = (rows * rows).sum(axis=1, keepdims=True) ** 0.5
    scaled: Vectors = rows / lengths.clip(min=1e-12)
    return scaled


class ModelLoader:
    """Holds a process's one copy of a model. After a failure it waits before trying again."""

    def __init__(self, model: str, url: str, key: SecretStr) -> None:
        self._model, self._url, self._key = model, url, key
        self.name = f"{model} at {url}" if url else model
        self.encoder: Encoder | None = None
        self.problem: str | None = None
        self._lock = threading.Lock()
        self._pause, self._retry_at = _FIRST_PAUSE_SECONDS, 0.0

    @property
    def is_paused(self) -> bool:
        return time.monotonic() < self._retry_at

    def load(self) -> Encoder | None:
        with self._lock:
            if self.encoder is None and not self.is_paused:
                try:
                    self.encoder = self._open()
                    self.note_success()
                except EmbeddingError as error:
                    self.note_failure(error)
            return self.encoder

    def note_success(self) -> None:
        self.problem, self._pause = None, _FIRST_PAUSE_SECONDS

    def note_failure(self, error: EmbeddingError) -> None:
        if str(error) != self.problem:
            logger.warning("Questions are compared by their shared words for now. %s", error)
        self.problem, self._retry_at = str(error), time.monotonic() + self._pause
        self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)

    def _open(self) -> Encoder:
        if self._url:
            from demur.embeddings.endpoint import Endpoint

            return Endpoint(self.name, self._model, self._url, self._key)
        from demur.embeddings.local_model import LocalModel

        return LocalModel(self.name)


_loaders = cache(ModelLoader)


def model_loader(settings: Settings) -> ModelLoader | None:
    """None if embeddings are turned off."""
    if settings.embedding_model.lower() == "none":
        return None
    return _loaders(settings.embedding_model, settings.embedding_url, settings.embedding_key)


def current_encoder(settings: Settings) -> Encoder:
    """For requests. It never waits: until the model is loaded, it gives shared words."""
    loader = model_loader(settings)
    return (loader and loader.encoder) or SHARED_WORDS


def load_encoder(settings: Settings) -> Encoder:
    """For background work. It may wait for a download, so hold no transaction."""
    loader = model_loader(settings)
    return (loader and loader.load()) or SHARED_WORDS


def is_folder(name: str) -> bool:
    """A mistyped path is still a path, and is not looked for on the hub."""
    return name.startswith((".", "~")) or Path(name).is_absolute() or Path(name).is_dir()


def describe_model(settings: Settings) -> str:
    """Where the model comes from, and whether any text leaves this machine."""
    model = settings.embedding_model
    if model_loader(settings) is None:
        return "none, as DEMUR_EMBEDDING_MODEL says. Questions are compared by their shared words."
    if settings.embedding_url:
        return f"{model}. Questions are sent to {settings.embedding_url}."
    if is_folder(model):
        return f"the model in {model}, run on this machine."
    return (
        f"{model}, run on this machine. It is downloaded from the Hugging Face hub when first "
        "needed, and no text is sent. DEMUR_EMBEDDING_MODEL=none turns it off."
    )
