"""The hops that one message has taken so far, and its way on from a Service to a Pod."""

from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network

from miniplane.models import EndpointSlice, Node, Pod, Service
from miniplane.models.service import CLUSTER_IPS, ServicePort
from miniplane.simulation.packets import Message
from network import dns, policy, rules
from network.hops import OUTSIDE_THE_CLUSTER, Hop, Peer, View, address_of
from network.rules import Choice

_POD_IPS = ip_network("10.0.0.0/8")


@dataclass
class Route:
    view: View
    # Once the message has arrived, this is the caller as the Pod sees it.
    caller: Peer
    message: Message
    # This number stands in for every random choice on the way.
    draw: int
    hops: list[Hop] = field(default_factory=list)
    records: dns.Records = field(default_factory=dns.Records)
    choice: Choice = field(default_factory=Choice)
    # The Pod that the message reaches, and at which port.
    server: Peer | None = None
    port: int = 0
    # It reaches no Pod, because it is an HTTPS request that the API server will answer.
    reaches_the_api: bool = False
    # An Ingress controller turns a failure behind it into a status of its own.
    through_ingress: bool = False
    ingress_status: int = 0

    def passes(self, hop: Hop) -> bool:
        self.hops.append(hop)
        return not hop.failure

    def is_allowed(self, caller: Peer, server: Peer, port: int) -> bool:
        hops = policy.check(self.view, caller, server, port, self.message.transport)
        return all(map(self.passes, hops))

    def to_service(
        self, caller: Peer, service: Service, port: ServicePort, node: str, *, local: bool
    ) -> None:
        """The rules on this node choose a Pod. `local` is the traffic policy Local."""
        client = self.caller.address
        chosen = rules.choose(self.view, service, port, node, client, self.draw, local=local)
        self.to_choice(caller, *chosen)

    def to_choice(self, caller: Peer, hop: Hop, choice: Choice) -> None:
        self.choice = choice
        if self.passes(hop):
            address, _, port = choice.target.rpartition(":")
            self.to_pod(caller, address, int(port))

    def to_pod(self, caller: Peer, address: str, port: int) -> None:
        if not (pods := self.view.pods_at(address) or self._still_answering(address)):
            self.passes(self._nobody_at(address))
            return
        # Pods on their node's network share its address, so only the port tells them apart.
        declaring = (
            pod
            for pod in pods
            for container in pod.spec.containers
            if any(each.container_port == port for each in container.ports)
        )
        self.arrive(caller, Peer.of(next(declaring, pods[0])), port)

    def arrive(self, caller: Peer, server: Peer, port: int) -> None:
        if not self.is_allowed(caller, server, port):
            return
        if self.view.is_up(server.node):
            self.passes(Hop("Pod", f"{server.address} is {server.description}, on {server.node}"))
            self.caller, self.server, self.port = caller, server, port
            return
        text = f"{server.description} is on {server.node}, which is down"
        fix = "start its kubelet, or wait until the node is marked and its Pods leave the Service"
        self.passes(Hop("Pod", text, "timed out", fix))

    def _still_answering(self, address: str) -> list[Pod]:
        """A Pod's network is removed a moment after its containers end. Until then a ping works."""
        if self.message.protocol != "ping":
            return []
        return [
            pod
            for pod in self.view.list(Pod)
            if pod.status.pod_ip == address
            for container in pod.status.container_statuses
            if (end := container.state.terminated) and end.finished_at == self.view.now
        ]

    def _nobody_at(self, address: str) -> Hop:
        is_an_endpoint = bool(self.choice.target)
        if ip_address(address) in CLUSTER_IPS and is_an_endpoint:
            text = f"the endpoint {address} is in the range of Services, and no rule is used twice"
            return Hop("Pod", text, "timed out", "list a Pod's address, or use an ExternalName")
        if ip_address(address) in CLUSTER_IPS:
            return Hop("Service", f"no Service has the address {address}", "timed out")
        if ip_address(address) not in _POD_IPS or self._is_another_machine(address):
            text = f"{address} is outside the cluster, and nothing outside it is simulated"
            return Hop(OUTSIDE_THE_CLUSTER, text, "unreachable")
        fix = (
            "wait until the EndpointSlice, and then the rules, drop the Pod that is gone"
            if is_an_endpoint
            else "use a Service: a Pod's address goes with the Pod"
        )
        return Hop("Pod", f"no Pod has the address {address}", "no route", fix)

    def _is_another_machine(self, address: str) -> bool:
        """Whether an endpoint that names no Pod lists it, and it is in no node's range for Pods."""
        numbers = [address_of(node).rpartition(".")[2] for node in self.view.list(Node)]
        if address.split(".")[1] in numbers:
            return False
        endpoints = (each for found in self.view.list(EndpointSlice) for each in found.endpoints)
        return any(address in each.addresses and not each.target_ref for each in endpoints)
