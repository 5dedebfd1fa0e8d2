"""Defaults and validation for Namespaces, ConfigMaps and Secrets."""

import base64
from collections.abc import Mapping

from apiserver.errors import Problem, invalid, not_allowed, required
from apiserver.rules.common import DATA_KEY, Problems
from miniplane.models import ConfigMap, Secret
from miniplane.protocol import Json

_DATA_BYTES = 1024 * 1024
_KEYS_BY_TYPE = {
    "kubernetes.io/tls": ("tls.crt", "tls.key"),
    "kubernetes.io/ssh-auth": ("ssh-privatekey",),
    "kubernetes.io/dockerconfigjson": (".dockerconfigjson",),
}


def default_namespace(namespace: Json) -> None:
    meta = namespace["metadata"]
    if "name" in meta:
        meta.setdefault("labels", {})["kubernetes.io/metadata.name"] = meta["name"]


def initialise_namespace(namespace: Json) -> None:
    default_namespace(namespace)  # a generated name is only known now
    finalizers = namespace["spec"].setdefault("finalizers", [])
    if "kubernetes" not in finalizers:
        finalizers.append("kubernetes")
    namespace["status"] = {"phase": "Active"}


def default_secret(secret: Json) -> None:
    for key, text in secret.pop("stringData", {}).items():
        secret.setdefault("data", {})[key] = base64.b64encode(text.encode()).decode()


def check_config_map(config_map: ConfigMap) -> Problems:
    yield from _check_data("data", config_map.data, "binaryData", config_map.binary_data)
    for key in sorted(config_map.data.keys() & config_map.binary_data.keys()):
        yield invalid(f"data[{key}]", key, "duplicate of key present in binaryData")


def check_secret(secret: Secret) -> Problems:
    yield from _check_data("stringData", secret.string_data, "data", secret.data)
    for key in _KEYS_BY_TYPE.get(secret.type, ()):
        if key not in secret.data and key not in secret.string_data:
            yield required(f"data[{key}]")


def _check_data(
    text_field: str, texts: Mapping[str, str], bytes_field: str, encoded: Mapping[str, str]
) -> Problems:
    for field, entries in ((text_field, texts), (bytes_field, encoded)):
        for key in entries:
            yield from DATA_KEY.check(f"{field}[{key}]", key)
    size = sum(len(text.encode()) for text in texts.values())
    size += sum(len(base64.b64decode(text)) for text in encoded.values())
    if size > _DATA_BYTES:
        message = f"Too long: may not be more than {_DATA_BYTES} bytes"
        yield Problem("data", message, "FieldValueTooLong")


def check_update(old: Json, new: Json) -> Problems:
    if new.get("type") != old.get("type"):
        yield invalid("type", new["type"], "field is immutable")
    for field in ("immutable", "data", "binaryData") if old.get("immutable") else ():
        if new.get(field) != old.get(field):
            yield not_allowed(field, "field is immutable when `immutable` is set")
