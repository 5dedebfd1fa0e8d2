"""The API's types. Fields have Kubernetes' names, in snake case."""

from miniplane.models.base import Model
from miniplane.models.container import (
    Container,
    ContainerState,
    ContainerStatus,
    Probe,
    Resources,
    Running,
    Terminated,
    Waiting,
)
from miniplane.models.core import ConfigMap, Event, Namespace, Secret
from miniplane.models.meta import Condition, LabelSelector, ObjectMeta, OwnerReference, Resource
from miniplane.models.node import Lease, Node
from miniplane.models.placement import Taint, Toleration
from miniplane.models.pod import Pod, PodSpec, PodStatus
from miniplane.models.workloads import Deployment, PodTemplate, ReplicaSet

__all__ = [
    "Condition",
    "ConfigMap",
    "Container",
    "ContainerState",
    "ContainerStatus",
    "Deployment",
    "Event",
    "LabelSelector",
    "Lease",
    "Model",
    "Namespace",
    "Node",
    "ObjectMeta",
    "OwnerReference",
    "Pod",
    "PodSpec",
    "PodStatus",
    "PodTemplate",
    "Probe",
    "ReplicaSet",
    "Resource",
    "Resources",
    "Running",
    "Secret",
    "Taint",
    "Terminated",
    "Toleration",
    "Waiting",
]
