"""Settings, read from `DEMUR_…` environment variables, and where demur's own files are."""

import gc
import json
import re
import ssl
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import (
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from demur.errors import InvalidInputError, Problem

DEFAULT_DATABASE = "sqlite:///demur.db"
DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"

_BASE_URL = re.compile(r"https?://[^\s/@?#]+(/[^\s?#]*)?")
_COMMAS = BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v)
_LOWER = BeforeValidator(lambda v: v.lower() if isinstance(v, str) else v)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="DEMUR_", env_ignore_empty=True, hide_input_in_errors=True
    )

    database: str = DEFAULT_DATABASE
    root_path: str = Field(default="", pattern=r"^(/[\w.~-]+)*/?$")
    public_url: str = Field(default="", pattern=r"^(https?://[^\s/]+(/\S*)?)?$")
    max_body_bytes: int = Field(default=32 * 1024 * 1024, gt=0)
    max_runs_per_request: int = Field(default=10_000, gt=0)
    # The upper limit keeps every stored value within what the JSON libraries can write back.
    max_nesting: int = Field(default=64, gt=1, le=200)
    max_pending_requests: int = Field(default=512, gt=0)
    max_pending_bytes: int = Field(default=128 * 1024 * 1024, gt=0)
    lease_seconds: int = Field(default=600, gt=0)
    alert_networks: Annotated[list[IPvAnyNetwork], NoDecode, _COMMAS] = []

    log_format: Annotated[Literal["text", "json"], _LOWER] = "text"
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _LOWER] = "info"

    judge_url: str = ""
    judge_model: str = Field(default="", max_length=256)
    judge_key: SecretStr = SecretStr("")
    judge_sample_rate: float = Field(default=1.0, ge=0, le=1)
    judge_daily_budget: int = Field(default=1000, ge=0)
    judge_timeout: float = Field(default=30, gt=0, le=3600)
    judge_max_characters: int = Field(default=48_000, gt=0)
    judge_options: Annotated[dict[str, Any], NoDecode] = {}

    embedding_model: str = Field(default=DEFAULT_EMBEDDING_MODEL, min_length=1, max_length=1024)
    embedding_url: str = ""
    embedding_key: SecretStr = SecretStr("")

    @field_validator("judge_url", "embedding_url")
    @classmethod
    def _is_a_plain_base(cls, url: str) -> str:
        # A password or a query in it would end up in logs.
        if url and not (_BASE_URL.fullmatch(url) and urlsplit(url).port != 0):
            raise ValueError("must be like https://host/v1, with no password and no query")
        return url.rstrip("/")

    @field_validator("judge_model")
    @classmethod
    def _comes_with_the_url(cls, model: str, info: ValidationInfo) -> str:
        if info.data.get("judge_url") and not model.strip():
            raise ValueError("is required when DEMUR_JUDGE_URL is set")
        return model.strip()

    @field_validator("judge_key", "embedding_key")
    @classmethod
    def _fits_in_a_header(cls, key: SecretStr) -> SecretStr:
        text = key.get_secret_value().strip()
        if not (text.isascii() and text.isprintable()):
            raise ValueError("must be printable ASCII")
        return SecretStr(text)

    @field_validator("judge_options", mode="before")
    @classmethod
    def _is_json(cls, options: object) -> object:
        try:
            return json.loads(options) if isinstance(options, str) else options
        except ValueError:
            raise ValueError('must be a JSON object, such as {"max_tokens": 800}') from None

    def address(self, host: str = "127.0.0.1", port: int = 8000) -> str:
        """Where a browser finds demur, for the links that are printed on a terminal."""
        host = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        return (self.public_url or f"http://{host}:{port}{self.root_path}").rstrip("/")


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (
            Problem(e["msg"].removeprefix("Value error, "), f"DEMUR_{e['loc'][0]}".upper())
            for e in error.errors()
        )
        raise InvalidInputError(*problems) from None


def tune_garbage_collector() -> None:
    """An import or a batch of runs makes many objects, and Python would collect after every 700."""
    gc.set_threshold(50_000)


_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parents[1]

TEMPLATES = _ROOT / "templates"
STATIC = _ROOT / "static"
MIGRATIONS = _ROOT / "migrations"


@cache
def tls_context() -> ssl.SSLContext:
    """Loading the trusted certificates costs more than all the rest of a call."""
    import httpx2

    return httpx2.create_ssl_context()
