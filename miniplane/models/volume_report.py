"""The VolumeReport: where the simulation keeps the files of a disk that belongs to no node."""

import hashlib

from miniplane.models.simulation import DiskReport


class VolumeReport(DiskReport):
    """The files on one provisioned disk or one NFS server. Each kubelet that mounts it writes."""

    kind = "VolumeReport"
    plural = "volumereports"


def report_name(prefix: str, identity: str) -> str:
    """A disk's handle or a server's address can be any text, so the name holds a hash of it."""
    return f"{prefix}-{hashlib.sha256(identity.encode(errors='replace')).hexdigest()[:16]}"
