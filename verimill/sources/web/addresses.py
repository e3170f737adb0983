"""Which addresses a download may reach. Links come from strangers, and must not lead into your network."""

import socket
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from yarl import URL

from verimill.errors import Rejection

MAX_URL = 8192
_UNICAST = ip_network("2000::/3")
_TRANSLATED = ip_network("64:ff9b::/96")
# What `is_global` lets through, in some or all versions of Python. The last is Azure's host agent.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "224.0.0.0/4", "168.63.129.16/32")))


class PrivateAddress(OSError):
    """A name led to an address that is not public."""


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """An IPv6 address that wraps an IPv4 one is judged as that one."""
    if isinstance(address, IPv4Address):
        return address.is_global and not any(address in network for network in _SPECIAL)
    if address in _TRANSLATED:
        return is_public(IPv4Address(address.packed[-4:]))
    if inner := address.ipv4_mapped or address.sixtofour:
        return is_public(inner)
    return address in _UNICAST and address.is_global


def is_private_host(host: str) -> bool:
    """Without a look-up: an address that is not public, however it is spelt, or a name for this machine."""
    host = host.lower().rstrip(".")
    try:
        return not is_public(ip_address(host if ":" in host else socket.inet_aton(host)))
    except OSError, ValueError:
        return ":" in host or host == "localhost" or host.endswith(".localhost")


def is_listed(url: URL, hosts: Collection[str]) -> bool:
    spellings = {url.host, url.host_subcomponent, f"{url.host_subcomponent}:{url.port}"}
    return any(host.strip().lower() in spellings for host in hosts)


def parse(link: str, base: URL | None = None) -> URL:
    """An http(s) URL without credentials, or `Rejection`. No message repeats a link: it may hold a secret."""
    try:
        url = base.join(URL(link)) if base else URL(link)
        usable = len(link) <= MAX_URL and url.scheme in ("http", "https") and url.host and url.port
        (url.raw_host or "").encode("idna")  # As the look-up will: a label may be empty or too long.
    except ValueError:
        usable = False
    if not usable:
        raise Rejection("unsafe_url", "The link is not an http:// or https:// address.")
    if url.user or url.password:
        raise Rejection("unsafe_url", "The link holds credentials. Take them out.")
    return url


def refusal(url: URL) -> Rejection:
    remedy = "If you trust it, list it in `sources.private_hosts`."
    return Rejection("unsafe_url", f"{url.host} is not a public address. {remedy}")


def public_socket(info: tuple[Any, ...]) -> socket.socket:
    """A socket factory. It sees the very address that will be dialled, so DNS cannot switch it afterwards."""
    family, kind, protocol, _, address = info
    if not is_public(ip_address(address[0])):
        raise PrivateAddress("not a public address")
    return socket.socket(family, kind, protocol)
