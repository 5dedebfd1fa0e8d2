"""Finding the API server: from a URL, or from a kubeconfig that was named on purpose.

`~/.kube/config` and `KUBECONFIG` are never read, so a real cluster cannot be touched by accident.
"""

import base64
import os
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from miniplane.api.errors import SetupError
from miniplane.protocol import ADMINISTRATOR_TOKEN, ALSO_HTTP_EXTENSION, Json
from miniplane.tls import SERVER_NAMES, authority


def default_folder() -> Path:
    """Where `miniplane up` keeps its kubeconfig and lab progress, unless told otherwise."""
    return Path.home() / ".miniplane"


@dataclass(frozen=True)
class Connection:
    server: str
    headers: dict[str, str] = field(default_factory=dict)
    tls: ssl.SSLContext | None = None
    # The name that the server's certificate must have, if it is not the one in the URL.
    tls_server_name: str | None = None
    # The Impersonate-* headers. They are pairs, because one header can have several values.
    impersonation: tuple[tuple[str, str], ...] = ()
    # Where a command works if it is given no namespace.
    namespace: str = "default"
    # The file that all this was read from, if there is one.
    kubeconfig: Path | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        try:
            url = urlsplit(self.server)
            if url.scheme in ("http", "https") and url.hostname and url.port != 0:
                return
        except ValueError:
            pass
        raise SetupError(f"{self.server!r} is not a server's URL, such as http://127.0.0.1:8080")


def find_cluster(server: str | None = None, kubeconfig: str | Path | None = None) -> Connection:
    """The cluster named by an argument, else by the environment, else the one `up` runs."""
    if not server and not kubeconfig:
        server = os.environ.get("MINIPLANE_SERVER")
        kubeconfig = os.environ.get("MINIPLANE_KUBECONFIG")
    if server:
        return Connection(server.rstrip("/"))
    path = Path(kubeconfig or default_folder() / "kubeconfig")
    if not path.exists():
        raise SetupError(
            f"no cluster is running (there is no {path}): start one with `miniplane up`,"
            " or name one with --server or --kubeconfig"
        )
    # Imported here, so that a component that is given a URL starts without a YAML parser.
    from miniplane.api.kubeconfig import read_kubeconfig

    return Connection(**read_kubeconfig(path), kubeconfig=path)


def kubeconfig_for(server: str, namespace: str = "default") -> Json:
    context = {"cluster": "miniplane", "user": "miniplane"}
    if namespace != "default":
        context["namespace"] = namespace
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "miniplane",
        "clusters": [{"name": "miniplane", "cluster": {"server": server}}],
        "users": [{"name": "miniplane", "user": {}}],
        "contexts": [{"name": "miniplane", "context": context}],
    }


def kubeconfig_for_kubectl(server: str, namespace: str = "default") -> Json:
    """Its context uses HTTPS, because over HTTP kubectl leaves out a token without saying so."""
    config, url = kubeconfig_for(server, namespace), urlsplit(server)
    secure = {
        "server": url._replace(scheme="https", netloc=url.netloc + ":80" * (not url.port)).geturl(),
        "certificate-authority-data": base64.b64encode(authority().encode()).decode(),
        **({} if url.hostname in SERVER_NAMES else {"tls-server-name": "localhost"}),
        "extensions": [{"name": ALSO_HTTP_EXTENSION, "extension": {}}],
    }
    # The plain address comes first, for a script that reads it from this file.
    config["clusters"] = [
        {"name": "miniplane-http", "cluster": {"server": server}},
        {"name": "miniplane", "cluster": secure},
    ]
    config["users"][0]["user"]["token"] = ADMINISTRATOR_TOKEN
    return config
