"""What `up` and the API server both know about saved clusters and checkpoints."""

import json
from dataclasses import dataclass
from pathlib import Path

FORMAT = "miniplane-cluster"
VERSION = 2
# The start of the reason that the log of causes gives for each object of a file.
LOADED_FROM = "loaded from "

# The files in a cluster's folder. The newer checkpoint comes first.
CHECKPOINTS = ("checkpoint.json", "checkpoint-before.json")
EARLIER_RUN = "checkpoint-of-earlier-run.json"
TALLY = "checkpoint.tally"
_TALLY_BYTES = 256


@dataclass
class Tally:
    """How far a run has come. It is written at every edit and tick, so it outlives a crash."""

    run: str
    tick: int = 0
    edits: int = 0
    # The edits in the run's latest checkpoint. It is None until the run has written one.
    saved_edits: int | None = None

    def encoded(self) -> bytes:
        """Its length never changes, so one write replaces it whole, even on a full disk."""
        return json.dumps(vars(self)).encode().ljust(_TALLY_BYTES)


def read_tally(folder: Path) -> Tally | None:
    try:
        return Tally(**json.loads((folder / TALLY).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def existing_checkpoints(folder: Path) -> list[Path]:
    return [folder / name for name in CHECKPOINTS if (folder / name).exists()]
