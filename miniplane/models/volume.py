"""Volumes. There are no files, so all that is simulated is a Pod's wait for what they name."""

from typing import Annotated

from miniplane.models import shapes
from miniplane.models.base import Model, Quantity, inert, refused

_NO_FILES = "Containers have no files."
_NO_STORAGE = "There are no storage drivers, and a Pod would wait for this one."
_DRIVERS = (
    *("awsElasticBlockStore", "azureDisk", "azureFile", "cephfs", "cinder", "csi", "ephemeral"),
    *("fc", "flexVolume", "flocker", "gcePersistentDisk", "gitRepo", "glusterfs", "iscsi", "nfs"),
    *("photonPersistentDisk", "portworxVolume", "quobyte", "rbd", "scaleIO", "storageos"),
    "vsphereVolume",
)
_DEFAULT_MODE = inert(int, _NO_FILES, 0o644, filled=True)


class KeyToPath(Model):
    """One key that becomes a file."""

    key: Annotated[str, "The Pod waits for this key, unless the source is optional."] = ""

    unsimulated = {"path": inert(str, _NO_FILES), "mode": inert(int, _NO_FILES)}


class Projection(Model):
    """Files from a ConfigMap or Secret."""

    name: Annotated[str, "The object's name."] = ""
    items: Annotated[list[KeyToPath], "The keys to use; all if empty."] = []
    optional: Annotated[bool | None, "Unless true, the Pod waits for the object."] = None


class ConfigMapVolume(Projection):
    """Files from a ConfigMap."""

    unsimulated = {"defaultMode": _DEFAULT_MODE}


class SecretVolume(Model):
    """Files from a Secret."""

    secret_name: Annotated[str, "The Secret's name."] = ""
    items: Annotated[list[KeyToPath], "The keys to use; all if empty."] = []
    optional: Annotated[bool | None, "Unless true, the Pod waits for the Secret."] = None

    unsimulated = {"defaultMode": _DEFAULT_MODE}


class ProjectedSource(Model):
    """One part of a projected volume."""

    config_map: Annotated[Projection | None, "A ConfigMap that the Pod waits for."] = None
    secret: Annotated[Projection | None, "A Secret that the Pod waits for."] = None

    unsimulated = {
        "downwardAPI": inert({"items": shapes.DOWNWARD_FILES}, _NO_FILES),
        "serviceAccountToken": inert(
            {"audience": str, "expirationSeconds": int, "path": str}, "No token is issued."
        ),
        "clusterTrustBundle": refused("There are no ClusterTrustBundles to wait for."),
        "podCertificate": refused("There is no signer to wait for."),
    }


class ProjectedVolume(Model):
    """Files from several sources."""

    sources: Annotated[list[ProjectedSource], "The sources."] = []

    unsimulated = {"defaultMode": _DEFAULT_MODE}


class ClaimVolume(Model):
    """A PersistentVolumeClaim."""

    claim_name: Annotated[str, "No claim can exist here, so the Pod is never scheduled."] = ""

    unsimulated = {"readOnly": inert(bool, _NO_FILES, False)}


class Volume(Model):
    """Something that containers can mount."""

    name: Annotated[str, "Unique in the Pod."] = ""
    config_map: Annotated[ConfigMapVolume | None, "A ConfigMap that the Pod waits for."] = None
    secret: Annotated[SecretVolume | None, "A Secret that the Pod waits for."] = None
    projected: Annotated[ProjectedVolume | None, "Several sources in one folder."] = None
    persistent_volume_claim: Annotated[ClaimVolume | None, "A claim that it waits for."] = None

    unsimulated = {
        "emptyDir": inert({"medium": str, "sizeLimit": Quantity}, _NO_FILES),
        "hostPath": inert({"path": str, "type": str}, "Nodes have no files."),
        "downwardAPI": inert({"defaultMode": int, "items": shapes.DOWNWARD_FILES}, _NO_FILES),
        "image": inert({"reference": str, "pullPolicy": str}, _NO_FILES),
        **dict.fromkeys(_DRIVERS, refused(_NO_STORAGE)),
    }
