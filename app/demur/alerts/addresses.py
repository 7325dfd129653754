"""Preventing server-side request forgery (SSRF): alerts must not reach demur's own network."""

import socket
from collections.abc import Callable, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from demur.errors import DemurError

Address = IPv4Address | IPv6Address
Networks = Sequence[IPv4Network | IPv6Network]
Resolver = Callable[[str], Sequence[str]]

_NAT64 = IPv6Network("64:ff9b::/96")


class AddressError(DemurError):
    pass


def look_up(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def checked_addresses(host: str, allowed: Networks, resolve: Resolver) -> list[str]:
    """The addresses to connect to. Looking the name up again could give others."""
    try:
        found = list(dict.fromkeys(resolve(host)))
    except (OSError, UnicodeError):
        found = []
    if not found:
        raise AddressError("The host's name could not be resolved.")
    for address in found:
        check_address(ip_address(address), allowed)
    return found


def check_address(address: Address, allowed: Networks) -> None:
    reached = _unwrapped(address)
    if not _is_public(reached) and not any(reached in network for network in allowed):
        raise AddressError(
            "The host has a private, loopback or link-local address. The operator can allow it "
            "in DEMUR_ALERT_NETWORKS."
        )


def _unwrapped(address: Address) -> Address:
    """Some IPv6 addresses are only another way to reach an IPv4 one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: Address) -> bool:
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or site_local)
