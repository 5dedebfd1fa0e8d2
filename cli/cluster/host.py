"""What a server needs from the machine: a port, and an address to share."""

import errno
import socket
import sys
from contextlib import suppress

from miniplane.api.errors import SetupError

EVERY_ADDRESS = "0.0.0.0"

if sys.platform == "win32":

    def _addresses() -> list[str]:
        return socket.gethostbyname_ex(socket.gethostname())[2]

else:
    import fcntl

    _SIOCGIFADDR = 0x8915 if sys.platform == "linux" else 0xC0206921

    def _addresses() -> list[str]:
        found = []
        with socket.socket() as handle:
            for _, interface in socket.if_nameindex():
                with suppress(OSError):  # it has no address
                    reply = fcntl.ioctl(handle, _SIOCGIFADDR, interface.encode().ljust(64, b"\0"))
                    found.append(socket.inet_ntoa(reply[20:24]))
        return found


def free_port(port: int, flag: str, host: str = "127.0.0.1") -> int:
    """That port or, for 0, any free one. If it were taken, we could join another server."""
    try:
        with socket.create_server((host, port)) as listener:
            return int(listener.getsockname()[1])
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else "is not allowed"
        raise SetupError(f"port {port} {cause}: choose another with {flag} (0 picks one)") from None


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(f"port {port} is in use: choose another with --port") from None
        raise SetupError(f"cannot listen on {host}, port {port}: {error.strerror}") from None


def own_url(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    address = {EVERY_ADDRESS: "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def own_names() -> list[str]:
    """What others on the network may call this machine. No name server is asked."""
    full = socket.gethostname()
    short = full.partition(".")[0]
    return [full, short, f"{short}.local"]


def network_addresses() -> list[str]:
    """Where others can reach this machine. The system is asked; no packet is sent."""
    return [each for each in _addresses() if not each.startswith("127.")] or ["127.0.0.1"]
