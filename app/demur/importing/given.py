"""The fields that a user may set for every run of an import."""

from pydantic import BaseModel

from demur.errors import validated
from demur.rules.fields import Name


class _Given(BaseModel):
    agent: Name | None = None
    model: Name | None = None
    eval_id: Name | None = None


def given_fields(**fields: str | None) -> dict[str, str]:
    filled = {name: value.strip() for name, value in fields.items() if value and value.strip()}
    return validated(_Given, filled).model_dump(exclude_none=True)
