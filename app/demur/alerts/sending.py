"""One attempt to hand a message to its destination."""

import json
import ssl
from dataclasses import dataclass
from functools import cache

import httpx2

from demur.alerts.addresses import AddressError, Networks, Resolver, checked_addresses, look_up
from demur.alerts.messages import signature_headers, slack_body
from demur.rules.instants import now
from demur.storage.tables import AlertDelivery, AlertDestination

_TIMEOUT = httpx2.Timeout(10, connect=5)
_MOST_ADDRESSES = 4


@dataclass(frozen=True)
class Sender:
    allowed: Networks
    resolve: Resolver = look_up

    def send(self, destination: AlertDestination, delivery: AlertDelivery) -> str | None:
        """What went wrong, if anything. It never quotes the reply, or the URL with its token."""
        headers = {"content-type": "application/json", "user-agent": "demur"}
        if destination.secret:
            body = json.dumps(delivery.message).encode()
            headers |= signature_headers(destination.secret, delivery.message_id, now(), body)
        else:
            body = slack_body(delivery.message)
        try:
            status = self._post(httpx2.URL(destination.url), headers, body)
        except AddressError as error:
            return str(error)
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
            return f"The destination could not be reached ({type(error).__name__})."
        if httpx2.codes.is_success(status):
            return None
        redirected = " Redirects are not followed." if httpx2.codes.is_redirect(status) else ""
        return f"The destination answered {status}.{redirected}"

    def _post(self, url: httpx2.URL, headers: dict[str, str], body: bytes) -> int:
        found = checked_addresses(url.raw_host.decode(), self.allowed, self.resolve)
        *first, last = found[:_MOST_ADDRESSES]
        for address in first:
            try:
                return _post_to(address, url, headers, body)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue
        return _post_to(last, url, headers, body)


def _post_to(address: str, url: httpx2.URL, headers: dict[str, str], body: bytes) -> int:
    """Connects to the address, while the Host header and the certificate go by the name."""
    # A proxy from the environment would make the connection in demur's place, unchecked.
    with (
        httpx2.Client(timeout=_TIMEOUT, trust_env=False, verify=_certificates()) as client,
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


@cache
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
