import ifaddr
import pytest

from evenhand import InputError
from evenhand.lab.network import network_addresses, sharing_address


@pytest.fixture
def adapters(monkeypatch):
    def install(*addresses):
        found = [ifaddr.Adapter("a", "a", [ifaddr.IP(address, 24, "a")]) for address in addresses]
        monkeypatch.setattr(ifaddr, "get_adapters", lambda: found)

    return install


def test_the_classrooms_network_comes_before_virtual_adapters(adapters):
    adapters("127.0.0.1", "172.17.0.1", ("fe80::1", 0, 0), "10.8.0.2", "169.254.7.7", "192.168.0.12")
    assert network_addresses() == ["192.168.0.12", "10.8.0.2", "172.17.0.1"]
    assert sharing_address(None) == "192.168.0.12"
    assert sharing_address("10.8.0.2") == "10.8.0.2"


def test_no_network_is_a_clear_error(adapters):
    adapters("127.0.0.1")
    with pytest.raises(InputError, match="on none"):
        sharing_address(None)


def test_an_address_that_is_not_ours_lists_those_that_are(adapters):
    adapters("192.168.0.12")
    with pytest.raises(InputError, match=r"'192\.168\.0\.12', not 'wifi'"):
        sharing_address("wifi")


def test_the_real_adapters_can_be_read():
    assert sharing_address("127.0.0.1") == "127.0.0.1"
