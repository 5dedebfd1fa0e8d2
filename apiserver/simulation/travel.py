"""Putting the cluster into another state: an earlier one, a later one, or an empty one."""

import secrets

from apiserver import errors, objects
from apiserver.cluster import Cluster
from apiserver.deletion import BUILT_IN_NAMESPACES
from apiserver.kinds import KINDS, LOADS, NAMESPACES
from apiserver.simulation.causes import HOUSEKEEPING
from miniplane.models.simulation import THE_CLUSTER
from miniplane.protocol import Json
from store import Key, version_of


def furnish(cluster: Cluster) -> None:
    """Create what every cluster has."""
    for kind, name in [*((NAMESPACES, name) for name in BUILT_IN_NAMESPACES), (LOADS, THE_CLUSTER)]:
        if not cluster.store.get((kind.plural, "", name)):
            objects.create(cluster, kind, "", {"metadata": {"name": name}}, HOUSEKEEPING)


def go_to(cluster: Cluster, position: int) -> None:
    """Restore the state at the end of this entry of history."""
    _cut_off_watchers(cluster)
    history, store = cluster.history, cluster.store
    if position < history.position:
        passed, side = history.entries[history.position : position : -1], 0
    else:
        passed, side = history.entries[history.position + 1 : position + 1], 1
    wanted: dict[Key, Json | None] = {}
    for entry in passed:
        wanted |= {key: states[side] for key, states in entry.objects.items()}
        cluster.counts |= {name: states[side] for name, states in entry.counts.items()}
    versions = {}
    for key, obj in wanted.items():
        present = store.get(key)
        if present or obj:
            # Objects go back, but versions never do: each restored object gets a new one.
            change = store.swap(key, version_of(present), obj)
            if obj:
                versions[change.version] = int(obj["metadata"]["resourceVersion"])
    history.position = position
    history.note_restored(versions)


def empty(cluster: Cluster, label: str) -> None:
    _cut_off_watchers(cluster)
    entry = cluster.history.begin("edit", label)
    entry.afresh, entry.stopped = True, ()
    for kind in KINDS:
        for obj in cluster.store.list(kind.plural) if kind.remembered else []:
            cluster.write(kind, obj, None, HOUSEKEEPING)
    for counter in cluster.counts:
        cluster.count_up(counter, 0)
    cluster.counts.clear()
    furnish(cluster)


def _cut_off_watchers(cluster: Cluster) -> None:
    """No stream of changes can describe a jump. Everyone lists again, as after any 410."""
    cluster.boot = secrets.token_hex(8)
    cluster.watches.end_all(errors.expired("the cluster was rewound or reset: list again"))
