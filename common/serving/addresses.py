"""Hosts and `host:port` addresses."""

import ipaddress

from passframe.common.errors import SetupError

_DNS_SCHEME = "dns:///"
# Where a server is reached from its own machine, by the host that it listens on.
_DIALLED_HOSTS = {"localhost": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def address_of(host: str, port: int | str) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def host_in(address: str) -> str:
    return address.removeprefix(_DNS_SCHEME).rpartition(":")[0].strip("[]")


def dialled_address(address: str) -> str:
    """One spelling for each address of this machine: `localhost` and "every address" become loopback."""
    host = host_in(address)
    return address_of(_DIALLED_HOSTS.get(host, host), address.rpartition(":")[2])


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def port_in_use(address: str) -> SetupError:
    cause = f"Cannot listen on {address}: the port is in use, or the address is not this machine's."
    return SetupError("PORT_IN_USE", cause, "Stop what holds the port, or choose another.")
