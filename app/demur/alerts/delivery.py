"""One attempt to hand a message to its destination."""

import asyncio
import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

from demur.alerts.addresses import AddressError, Networks, Resolver, checked_addresses, look_up
from demur.alerts.messages import signature_headers, slack_body
from demur.rules.instants import now
from demur.settings import tls_context
from demur.storage.tables import AlertDelivery, AlertDestination

if TYPE_CHECKING:
    import httpx2

# For the whole attempt, which must end within its lease. A socket's timeout restarts at each byte.
_ATTEMPT_SECONDS = 30.0
_SILENCE_SECONDS, _CONNECT_SECONDS = 10, 5
_MOST_ADDRESSES = 4


@dataclass(frozen=True)
class Sender:
    allowed: Networks
    resolve: Resolver = look_up

    def send(self, destination: AlertDestination, delivery: AlertDelivery) -> str | None:
        """What went wrong, if anything. It never quotes the reply, or the URL with its token."""
        import httpx2

        headers = {"content-type": "application/json", "user-agent": "demur"}
        if destination.secret:
            body = json.dumps(delivery.message).encode()
            headers |= signature_headers(destination.secret, delivery.message_id, now(), body)
        else:
            body = slack_body(delivery.message)
        try:
            url = httpx2.URL(destination.url)
            found = checked_addresses(url.raw_host.decode(), self.allowed, self.resolve)
            status = asyncio.run(_post(found[:_MOST_ADDRESSES], url, headers, body))
        except AddressError as error:
            return str(error)
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
            return f"The destination could not be reached ({type(error).__name__})."
        if httpx2.codes.is_success(status):
            return None
        redirected = " Redirects are not followed." if httpx2.codes.is_redirect(status) else ""
        return f"The destination answered {status}.{redirected}"


async def _post(
    addresses: list[str], url: "httpx2.URL", headers: dict[str, str], body: bytes
) -> int:
    import httpx2

    *first, last = addresses
    async with asyncio.timeout(_ATTEMPT_SECONDS):
        for address in first:
            try:
                return await _post_to(address, url, headers, body)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue
        return await _post_to(last, url, headers, body)


async def _post_to(address: str, url: "httpx2.URL", headers: dict[str, str], body: bytes) -> int:
    """Connects to the address, while the Host header and the certificate go by the name."""
    import httpx2

    timeout = httpx2.Timeout(_SILENCE_SECONDS, connect=_CONNECT_SECONDS)
    # A proxy from the environment would make the connection in demur's place, unchecked.
    async with (
        httpx2.AsyncClient(timeout=timeout, trust_env=False, verify=tls_context()) as client,
        client.stream(
            "POST",
            url.copy_with(host=address),
            content=body,
            headers=headers | {"host": url.netloc.decode()},
            extensions={"sni_hostname": url.raw_host.decode()},
            follow_redirects=False,
        ) as reply,
    ):
        return reply.status_code
