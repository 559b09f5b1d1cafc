"""Telling whom a request came from, through proxies."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

Address = IPv4Address | IPv6Address
Proxies = Sequence[IPv4Network | IPv6Network]
_LONGEST_ADDRESS = 64
_PROXY_HEADERS = frozenset(
    ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
)


def address_in(text: str) -> Address | None:
    """Some proxies add the port, and a socket for both kinds writes IPv4 addresses as IPv6."""
    return _parsed(text.strip()) if len(text) <= _LONGEST_ADDRESS else None


def is_loopback(host: str) -> bool:
    address = address_in(host)
    return address.is_loopback if address else host == "localhost"


def is_local(host: str) -> bool:
    """Whether a Host header names the server as a program on its own machine would."""
    name = host_name(host)
    return name == "localhost" or name.endswith(".localhost") or address_in(host) is not None


def host_name(host: str) -> str:
    return host.lower().partition(":")[0].removesuffix(".")


def from_untrusted_proxy(
    peer: str, headers: Mapping[str, str], version: str, proxies: Proxies
) -> bool:
    address = address_in(peer)
    if address and any(address in proxy for proxy in proxies):
        return False
    if not _PROXY_HEADERS.isdisjoint(headers):
        return True
    # A proxy that adds no header still passes on a public name, or speaks 1.0 as nginx does.
    odd = version == "1.0" or not is_local(headers.get("host", "localhost"))
    return odd and address is not None and address.is_loopback


def client_of(peer: str, forwarded: str, proxies: Proxies, relayed: bool = False) -> bytes | None:
    """The name that a client's requests are counted under, or None if they are not counted.

    Requests that were `relayed` by an untrusted proxy all count under that proxy.
    """
    client = address_in(peer)
    if client is None or (client.is_loopback and not proxies):
        return b"proxy" if relayed else None
    # Each proxy appends the address that it saw. Whatever comes before that, the client wrote.
    for entry in reversed(forwarded.split(",")):
        if not any(client in proxy for proxy in proxies) or not (behind := address_in(entry)):
            break
        client = behind
    # One IPv6 subscriber has a whole /64 to choose from.
    return client.packed[:8]


@lru_cache(maxsize=4096)
def _parsed(text: str) -> Address | None:
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
