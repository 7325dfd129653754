"""The guard is given a resolver of the test's own: nothing is looked up, and nothing is called."""

import pytest

from demur.alerts.addresses import AddressError, checked_addresses
from demur.errors import InvalidInputError
from demur.settings import load_settings

PUBLIC = ["1.2.3.4", "2a00::1"]


def check(*addresses, allowed=()):
    return checked_addresses("receiver.test", allowed, lambda host: addresses)


@pytest.mark.parametrize(
    "address",
    """
    127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.9 192.168.1.9 169.254.7.7 100.64.0.9 224.0.0.9 :: ::1
    fe80::9 fe80::9%1 fd12::9 fec0::9 ::ffff:10.1.2.3 ::10.1.2.3 64:ff9b::10.1.2.3 2002:a01:203::
    """.split(),
)
def test_an_address_that_is_not_public_is_refused_even_beside_one_that_is(address):
    with pytest.raises(AddressError, match="DEMUR_ALERT_NETWORKS"):
        check(*PUBLIC, address)


def test_the_addresses_that_were_checked_are_given_back():
    assert check(*PUBLIC) == PUBLIC


def test_the_operator_allows_some_networks_and_no_others(monkeypatch):
    monkeypatch.setenv("DEMUR_ALERT_NETWORKS", "10.1.0.0/16, fd12::9")
    allowed = load_settings().alert_networks
    assert check("10.1.2.3", "fd12::9", allowed=allowed) == ["10.1.2.3", "fd12::9"]
    with pytest.raises(AddressError):
        check("10.2.0.1", allowed=allowed)


def test_a_setting_that_names_no_network_is_an_error(monkeypatch):
    monkeypatch.setenv("DEMUR_ALERT_NETWORKS", "yes")
    with pytest.raises(InvalidInputError, match="DEMUR_ALERT_NETWORKS"):
        load_settings()


def test_a_name_that_does_not_resolve_is_refused():
    def fail(host):
        raise OSError

    with pytest.raises(AddressError, match="could not be resolved"):
        checked_addresses("receiver.test", (), fail)
