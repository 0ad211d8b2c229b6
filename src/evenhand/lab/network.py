"""Where others on the same network can reach this computer."""

from ipaddress import IPv4Address, IPv4Network

import ifaddr

from evenhand.errors import InputError, listed

# Likeliest first: Docker and WSL put their virtual adapters in 172.16.0.0/12, where no phone can follow.
_USUAL = (IPv4Network("192.168.0.0/16"), IPv4Network("10.0.0.0/8"))


def network_addresses() -> list[str]:
    """The addresses that others might reach, the likeliest first."""
    reachable = [address for address in _own() if not (address.is_loopback or address.is_link_local)]
    return [str(address) for address in sorted(reachable, key=_unlikeliness)]


def sharing_address(chosen: str | None) -> str:
    """The one address to serve a class on."""
    if chosen is not None:
        if chosen not in (own := [str(address) for address in _own()]):
            raise InputError(f"--address must be one of this computer's, {listed(own)}, not {chosen!r}.")
        return chosen
    if not (addresses := network_addresses()):
        raise InputError(
            "--share needs a network, and this computer is on none. "
            "Join the classroom's, or publish the lab with --export."
        )
    return addresses[0]


def _own() -> list[IPv4Address]:
    """Read from the adapters, so nothing is sent to find them."""
    return [IPv4Address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4]


def _unlikeliness(address: IPv4Address) -> tuple[bool, ...]:
    # A public address comes last, since sharing there may reach beyond the room.
    return (*(address not in network for network in _USUAL), not address.is_private)
