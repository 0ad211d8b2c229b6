"""Where others on the same network can reach this computer."""

from ipaddress import IPv4Address, IPv4Network

import ifaddr

# Likeliest first: Docker and WSL put their virtual adapters in 172.16.0.0/12, where no phone can follow.
_USUAL = (IPv4Network("192.168.0.0/16"), IPv4Network("10.0.0.0/8"))


def network_addresses() -> list[str]:
    """This computer's own addresses, read from its adapters. Nothing is sent to find them."""
    own = [IPv4Address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4]
    reachable = [address for address in own if not (address.is_loopback or address.is_link_local)]
    return [str(address) for address in sorted(reachable, key=_unlikeliness)]


def _unlikeliness(address: IPv4Address) -> tuple[bool, ...]:
    # A public address comes last, since sharing there may reach beyond the room.
    return (*(address not in network for network in _USUAL), not address.is_private)
