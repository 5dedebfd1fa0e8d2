"""Runs every controller in one process, over shared caches, as kube-controller-manager does."""

from controllers.caches import Caches
from controllers.deployment.controller import DeploymentController
from controllers.garbage_collector import GarbageCollector
from controllers.namespace import NamespaceController
from controllers.node_lifecycle import NodeLifecycleController
from controllers.pod_gc import FailedPodCollector, StrandedPodCollector
from controllers.replicaset.controller import ReplicaSetController
from controllers.taint_eviction import TaintEvictionController
from miniplane import Component

# In a turn they go in this order: those that take Pods away, then those that count what is left.
CONTROLLERS = (
    NamespaceController,
    GarbageCollector,
    NodeLifecycleController,
    TaintEvictionController,
    StrandedPodCollector,
    FailedPodCollector,
    DeploymentController,
    ReplicaSetController,
)


def setup(component: Component) -> None:
    caches = Caches(component)
    for controller in CONTROLLERS:
        controller(component, caches).watch()
