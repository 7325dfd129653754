"""Embeddings from an OpenAI-compatible endpoint. No error quotes a request or a reply."""

from collections.abc import Sequence

import httpx2
import numpy as np
from pydantic import SecretStr

from demur.embeddings.encoders import CHARACTERS_READ, EmbeddingError, Vectors, unit_rows
from demur.settings import tls_context

_TEXTS_AT_ONCE = 32
_TIMEOUT_SECONDS = 30
# Statuses caused by what was sent. Any other error would affect the next request too.
_ABOUT_THE_REQUEST = (400, 413, 422)
_PROBE = "A first question"


class _RejectedError(EmbeddingError):
    pass


class Endpoint:
    is_model, is_remote = True, True

    def __init__(self, name: str, model: str, url: str, key: SecretStr) -> None:
        self.name, self._model = name, model
        self._url = f"{url.removesuffix('/embeddings')}/embeddings"
        self._headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
        self._width = self._post([_PROBE]).shape[1]

    def embed(self, texts: Sequence[str]) -> Vectors:
        rows = np.zeros((len(texts), self._width), np.float32)
        for at in range(0, len(texts), _TEXTS_AT_ONCE):
            batch = [text[:CHARACTERS_READ] for text in texts[at : at + _TEXTS_AT_ONCE]]
            rows[at : at + _TEXTS_AT_ONCE] = self._embed_batch(batch)
        return unit_rows(rows)

    def _embed_batch(self, texts: list[str]) -> Vectors:
        """A text that the endpoint rejects gets zeros, so that it holds up no other."""
        try:
            rows = self._post(texts)
        except _RejectedError:
            if len(texts) > 1:
                return np.concatenate([self._embed_batch([text]) for text in texts])
            self._post([_PROBE])  # Raises if the text was not to blame.
            return np.zeros((1, self._width), np.float32)
        if rows.shape[1] != self._width:
            raise EmbeddingError("The embedding endpoint's vectors have changed in length.")
        return rows

    def _post(self, texts: list[str]) -> Vectors:
        try:
            reply = httpx2.post(
                self._url,
                json={"model": self._model, "input": texts},
                headers=self._headers,
                timeout=_TIMEOUT_SECONDS,
                verify=tls_context(),
            )
        except httpx2.HTTPError as error:
            cause = type(error).__name__
            raise EmbeddingError(f"DEMUR_EMBEDDING_URL could not be reached ({cause}).") from None
        if not reply.is_success:
            kind = _RejectedError if reply.status_code in _ABOUT_THE_REQUEST else EmbeddingError
            raise kind(
                f"The embedding endpoint answered {reply.status_code}. Check DEMUR_EMBEDDING_URL, "
                "DEMUR_EMBEDDING_MODEL and DEMUR_EMBEDDING_KEY."
            )
        return _read(reply, len(texts))


def _read(reply: httpx2.Response, expected: int) -> Vectors:
    unreadable = EmbeddingError("The embedding endpoint did not send one vector for each text.")
    try:
        listed = sorted(reply.json()["data"], key=lambda each: each.get("index", 0))
        rows = np.array([each["embedding"] for each in listed], np.float32)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise unreadable from None
    if rows.ndim != 2 or len(rows) != expected or not rows.size or not np.isfinite(rows).all():
        raise unreadable
    return rows
