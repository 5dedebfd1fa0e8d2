"""The routes that only real clients ask for."""

from aiohttp import web

from apiserver.cluster import Cluster
from apiserver.compat import absent, discovery, metrics, openapi, reviews


def add_routes(app: web.Application, cluster: Cluster) -> None:
    """Call it before adding the REST routes, whose patterns match these paths too."""
    discovery.add_routes(app)
    openapi.add_routes(app)
    reviews.add_routes(app)
    metrics.add_routes(app, cluster)
    absent.add_routes(app, cluster)
