"""Settings, read from `DEMUR_…` environment variables."""

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from demur.errors import InvalidInputError, Problem

DEFAULT_DATABASE = "sqlite:///demur.db"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DEMUR_", env_ignore_empty=True)

    database: str = DEFAULT_DATABASE
    root_path: str = Field(default="", pattern=r"^(/[\w.~-]+)*/?$")
    public_url: str = Field(default="", pattern=r"^(https?://[^\s/]+(/\S*)?)?$")
    max_body_bytes: int = Field(default=32 * 1024 * 1024, gt=0)
    max_runs_per_request: int = Field(default=10_000, gt=0)
    # The ceiling keeps every stored value within what the JSON libraries can write back.
    max_nesting: int = Field(default=64, gt=1, le=200)
    lease_seconds: int = Field(default=600, gt=0)

    def address(self, host: str = "127.0.0.1", port: int = 8000) -> str:
        """Where a browser finds demur, for the links that are printed on a terminal."""
        host = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        return (self.public_url or f"http://{host}:{port}{self.root_path}").rstrip("/")


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (Problem(e["msg"], f"DEMUR_{e['loc'][0]}".upper()) for e in error.errors())
        raise InvalidInputError(*problems) from None
