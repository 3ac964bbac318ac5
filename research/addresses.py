"""Decides which network addresses an untrusted link may lead to."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")


def may_connect(address: str, *, allow_private: bool) -> bool:
    """Whether the address is allowed: public always, local or private only if permitted, link-local never."""
    ip = _unwrapped(ip_address(address))
    if ip.is_loopback:
        return allow_private
    # Cloud machines serve their credentials at a link-local address.
    if ip.is_link_local or ip.is_multicast or ip.is_unspecified or ip.is_reserved:
        return False
    return allow_private or (ip.is_global and not (isinstance(ip, IPv6Address) and ip.is_site_local))


def _unwrapped(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Returns the IPv4 address embedded in an IPv6 one, its real destination, or else the address itself."""
    if isinstance(ip, IPv4Address):
        return ip
    if ip in _NAT64:
        return IPv4Address(ip.packed[-4:])
    return ip.ipv4_mapped or ip.sixtofour or ip
