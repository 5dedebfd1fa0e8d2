"""A bookmark tells a watcher that it has missed nothing, although nothing was sent to it."""

import asyncio
from itertools import cycle

from apiserver.cluster import Cluster
from apiserver.watch import Watch

# Real seconds between bookmarks. A client that gets none knows that its connection is dead.
_KEEP_ALIVE = 5


def send_bookmark(watch: Watch, version: int) -> None:
    if watch.feed.wants_bookmarks:
        watch.feed.push(watch.encoder.bookmark(version))
        watch.version = version


async def keep_watches_alive(cluster: Cluster) -> None:
    # Components have about 80 watches, so they get one only every second time.
    for only_users in cycle((True, False)):
        await asyncio.sleep(_KEEP_ALIVE)
        for watches in cluster.watches.by_collection.values():
            for watch in watches:
                if watch.actor.is_user or not only_users:
                    send_bookmark(watch, cluster.store.version)
