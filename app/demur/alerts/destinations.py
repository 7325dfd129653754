"""Where a project's alerts go."""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from ipaddress import ip_address
from typing import TYPE_CHECKING, Annotated

import sqlalchemy as sa
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from demur.alerts.addresses import AddressError, Networks, check_address
from demur.alerts.messages import new_secret
from demur.errors import ConflictError, InvalidInputError, NotFoundError
from demur.rules.fields import Identifier
from demur.storage.store import Tx
from demur.storage.tables import AlertDestination, alert_destinations, alert_rules

if TYPE_CHECKING:
    import httpx2

RowId = Annotated[int, Field(ge=0, lt=2**63)]


class DestinationKind(StrEnum):
    SLACK = "slack"
    WEBHOOK = "webhook"


def _parsed(url: str) -> "httpx2.URL":
    """The HTTP client is slow to import, and most servers never send an alert."""
    import httpx2

    return httpx2.URL(url)


def _web_address(text: str) -> str:
    import httpx2

    try:
        url = httpx2.URL(text.strip())
        has_host = url.host and "%" not in url.host and (url.port is None or 0 < url.port < 2**16)
        usable = has_host and url.scheme in ("http", "https")
    except (httpx2.InvalidURL, UnicodeError):
        usable = False
    if not usable:
        raise ValueError("must be an http:// or https:// address")
    if url.userinfo:
        raise ValueError("must not hold a user name or a password")
    return str(url)


class NewDestination(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Identifier
    kind: DestinationKind
    url: Annotated[str, Field(max_length=2000), AfterValidator(_web_address)]


@dataclass(frozen=True)
class Destination:
    """Only the host is shown: the rest of a Slack address is its password."""

    id: int
    name: str
    kind: str
    host: str


@dataclass(frozen=True)
class AddedDestination(Destination):
    # A webhook's signing secret, which is given out only here.
    secret: str | None


def add_destination(tx: Tx, new: NewDestination, allowed: Networks) -> AddedDestination:
    # A name is checked at each delivery, since what it resolves to can change.
    try:
        with suppress(ValueError):
            check_address(ip_address(_parsed(new.url).host), allowed)
    except AddressError as error:
        raise InvalidInputError.because(str(error), "url") from None
    secret = new_secret() if new.kind == DestinationKind.WEBHOOK else None
    row = AlertDestination(project_id=tx.project.id, secret=secret, **new.model_dump(mode="json"))
    tx.session.add(row)
    tx.session.flush()
    return AddedDestination(**vars(_view(row)), secret=secret)


def list_destinations(tx: Tx) -> list[Destination]:
    query = sa.select(AlertDestination).where(alert_destinations.c.project_id == tx.project.id)
    return [_view(row) for row in tx.values(query.order_by(alert_destinations.c.id))]


def find_destination(tx: Tx, destination_id: int) -> AlertDestination:
    row = tx.session.get(AlertDestination, destination_id)
    if row is None or row.project_id != tx.project.id:
        raise NotFoundError(f"There is no destination {destination_id}.")
    return row


def delete_destination(tx: Tx, destination_id: int) -> None:
    row = find_destination(tx, destination_id)
    if tx.value(sa.select(sa.exists().where(alert_rules.c.destination_id == row.id))):
        raise ConflictError(f"A rule still sends to {row.name!r}. Delete the rule first.")
    tx.session.delete(row)


def _view(row: AlertDestination) -> Destination:
    return Destination(row.id, row.name, row.kind, _parsed(row.url).netloc.decode())
