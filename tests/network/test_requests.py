"""`miniplane request`: each way in which a request can fail names its hop, its cause and a fix."""

from tests.network.helpers import client, create, expect, request, service
from tests.support.harness import deployment, pod
from tests.support.network import endpoint_slice


def test_the_usual_mistakes_with_a_service(cluster):
    cluster.create({"kind": "Namespace", "metadata": {"name": "shop"}})
    cluster.create(pod("web"))
    never = {"readinessProbe": {"tcpSocket": {"port": 81}}}
    cluster.create(pod("unready", container=never))
    cluster.create(pod("db", "redis:7"), "shop")
    for each in (
        service(),
        service("typo", {"app": "wbe"}),
        service("extra", {"app": "web", "tier": "x"}),
        service("idle"),
        deployment("idle", 0),
        service("astray", {"app": "db"}),
        service("short", type="ExternalName", externalName="db.shop"),
        service("unready"),
        service("port", {"app": "web"}, target=8080),
        service("named", {"app": "web"}, target="http"),
        service("alias", type="ExternalName", externalName="web.default.svc.cluster.local"),
        service("far", type="ExternalName", externalName="example.com"),
    ):
        cluster.create(each)
    cluster.create(service("db", port=6379), "shop")
    cluster.create(service("legacy") | {"spec": {"ports": [{"port": 80}]}})
    listed = endpoint_slice("legacy", "10.240.0.4", ports=[{"port": 80}])
    listed["metadata"]["labels"] = {"kubernetes.io/service-name": "legacy"}
    create(cluster, listed, "endpointslices", "discovery.k8s.io/v1")
    cluster.step(6)
    for url, *expected in [
        ("web", "server", 200),
        ("web.default.svc.cluster.local", "server", 200),
        ("alias", "server", 200),
        ("web/missing", "server", 404),
        ("typo", "Service", "refused", "app=wbe, matches no Pod", "is web: the selector"),
        ("unready", "Service", "refused", "matches 1 Pod, but none is Ready"),
        ("port", "port", "refused", "app listens on 80", "targetPort to 80"),
        ("named", "Service", "refused", "none of its Pods has a port of that name"),
        ("web:8080", "Service", "timed out", "use its port 80"),
        ("db:6379", "DNS", "no such name", "use the name db.shop"),
        ("db.shop:6379", "server", "not http", "tcp://db.shop:6379"),
        ("tcp://db.shop:6379", "port", "", "listens on 6379"),
        ("tcp://port:80", "port", "refused"),
        ("extra", "Service", "refused", "is web: the selector wants tier=x"),
        ("idle", "Service", "refused", "matches the template of deployment/idle"),
        ("astray", "Service", "refused", "create the Service in namespace shop"),
        ("web.default.cluster.local", "DNS", "no such name", "web.default.svc.cluster.local"),
        ("short", "DNS", "no such name", "use the name db.shop.svc.cluster.local"),
        ("web.defualt", "DNS", "no such name", "use the name web.default"),
        ("web.com", "outside", "no such name"),
        ("localhost:30080", "Pod", "refused", "worker-01:30080"),
        ("legacy", "outside", "unreachable"),
        ("far", "outside", "no such name", "nothing outside it is simulated"),
        ("http://192.0.2.1", "outside", "unreachable"),
    ]:
        expect(request(cluster, url), *expected)
    assert "200 OK" in cluster.cli("request", "http://web").stdout
    assert "Connected" in cluster.cli("request", "tcp://db.shop:6379").stdout
    why = cluster.cli("why", "service/named").stdout
    assert "Port 80 has no endpoint" in why and "unready" not in why
    failed = cluster.cli("request", "http://port", check=False)
    assert failed.returncode == 1 and "To fix it: set the Service's targetPort" in failed.stdout


def test_from_outside_by_node_port_load_balancer_and_traffic_policy(cluster):
    cluster.create(pod("web"))
    spread = cluster.create(service(type="LoadBalancer"))["spec"]["ports"][0]["nodePort"]
    local = service("local", {"app": "web"}, type="LoadBalancer", externalTrafficPolicy="Local")
    local = cluster.create(local)["spec"]["ports"][0]["nodePort"]
    cluster.create(service("near", {"app": "web"}, internalTrafficPolicy="Local"))
    cluster.create(client(nodeName="worker-02"))
    cluster.step(6)
    expect(request(cluster, f"192.168.1.2:{spread}"), "server", 200)
    expect(request(cluster, f"worker-01:{local}"), "server", 200)
    expect(request(cluster, f"worker-02:{local}"), "Service", "timed out", "policy is Local")
    expect(request(cluster, "worker-01:80"), "node", "refused", f"{spread} (web)")
    expect(request(cluster, "near", pod="client"), "Service", "timed out", "policy is Local")
    for name in ("web", "local"):
        address = cluster.get("services", name)["status"]["loadBalancer"]["ingress"][0]["ip"]
        expect(request(cluster, address), "server", 200)
    clients = [line.split()[0] for line in cluster.cli("logs", "web").stdout.splitlines()[-4:]]
    assert clients == ["192.168.1.2", "192.168.0.100", "192.168.1.1", "192.168.0.100"]


def test_session_affinity_keeps_a_client_with_its_pod_and_headless_names_reach_each(cluster):
    cluster.create(deployment("web", 3))
    cluster.create(service(sessionAffinity="ClientIP"))
    cluster.create(pod("one", labels={"app": "set"}, hostname="first", subdomain="set"))
    cluster.create(service("set", clusterIP="None"))
    cluster.step(6)
    first = request(cluster, "web")["hops"][2]["text"]
    cluster.scale("web", 8)
    cluster.step(6)
    assert {request(cluster, "web")["hops"][2]["text"] for _ in range(8)} == {first}
    for name in ("set", "first.set"):
        assert "is Pod one" in request(cluster, name)["hops"][1]["text"]
    expect(request(cluster, "second.set"), "DNS", "no such name", "host name second")


def test_a_proxy_and_a_request_from_a_pod_use_localhost_and_the_hosts_file(cluster):
    config = "server { listen 80; location / { proxy_pass http://localhost:5678; } }"
    cluster.create({"kind": "ConfigMap", "metadata": {"name": "c"}, "data": {"a.conf": config}})
    web = pod(
        "web",
        container={"volumeMounts": [{"name": "c", "mountPath": "/etc/nginx/conf.d"}]},
        volumes=[{"name": "c", "configMap": {"name": "c"}}],
        hostAliases=[{"ip": "127.0.0.1", "hostnames": ["foo.local"]}],
    )
    echo = {"name": "echo", "image": "hashicorp/http-echo"}
    web["spec"]["containers"].append(echo | {"args": ["-text=hi", "-listen=127.0.0.1:5678"]})
    cluster.create(web)
    cluster.create(service())
    cluster.step(6)
    assert request(cluster, "web")["reply"]["body"] == "hi\n"
    for url in ("localhost:5678", "127.0.0.1", "foo.local:5678"):
        assert request(cluster, url, pod="web")["reply"]["body"] == "hi\n"


def policy(name, selector, **spec):
    return {"metadata": {"name": name}, "spec": {"podSelector": {"matchLabels": selector}, **spec}}


def test_policies_drop_in_both_directions_and_can_block_dns(cluster):
    for each in (pod("web"), service(port=8080, target=80), client(), client("stranger")):
        cluster.create(each)
    cluster.step(6)
    friends = [{"podSelector": {"matchLabels": {"app": "client"}}}]
    rule = {"from": friends, "ports": [{"port": 80}]}
    create(cluster, policy("friends", {"app": "web"}, ingress=[rule]), "networkpolicies")
    expect(request(cluster, "web:8080", pod="client"), "server", 200)
    dropped = request(cluster, "web:8080", pod="stranger")
    expect(dropped, "policy in", "timed out", "friends", "app=stranger")

    wrong_port = policy("port", {"app": "web"}, ingress=[{"ports": [{"port": 8080}]}])
    create(cluster, wrong_port, "networkpolicies")
    expect(request(cluster, "web:8080"), "policy in", "timed out", "add 80/TCP", "the Pod's port")

    create(cluster, policy("deny", {}, policyTypes=["Egress"]), "networkpolicies")
    expect(request(cluster, "web:8080", pod="client"), "DNS", "timed out", "deny", "port 53")
    dns = {"to": [{"namespaceSelector": {}}], "ports": [{"port": 53, "protocol": "UDP"}]}
    create(cluster, policy("dns", {}, policyTypes=["Egress"], egress=[dns]), "networkpolicies")
    expect(request(cluster, "web:8080", pod="client"), "policy out", "timed out", "deny, dns")
    inside = {"to": [{"ipBlock": {"cidr": "10.0.0.0/8", "except": ["10.2.0.0/16"]}}]}
    create(cluster, policy("in", {}, policyTypes=["Egress"], egress=[inside]), "networkpolicies")
    expect(request(cluster, "web:8080", pod="client"), "server", 200)


def test_an_ingress_chooses_by_host_and_path(cluster):
    def backend(name, port=80):
        return {"service": {"name": name, "port": {"number": port}}}

    for name in ("web", "api"):
        echo = {"args": [f"-text={name}", "-listen=:80"]}
        cluster.create(pod(name, "hashicorp/http-echo", container=echo))
        cluster.create(service(name))
    for each in (service("empty"), pod("files"), service("files")):
        cluster.create(each)
    paths = [
        {"path": path, "pathType": type_, "backend": to}
        for path, type_, to in [
            ("/api", "Prefix", backend("api")),
            ("/api/web", "Exact", backend("web")),
            ("/files", "Prefix", backend("files")),
            ("/empty", "Prefix", backend("empty")),
            ("/missing", "Prefix", backend("missing")),
            ("/port", "Prefix", backend("web", 8080)),
        ]
    ]
    rules = [{"host": host, "http": {"paths": paths}} for host in ("shop.test", "*.wild.test")]
    create(cluster, {"metadata": {"name": "shop"}, "spec": {"rules": rules}}, "ingresses")
    cluster.step(6)
    for url, body in [
        ("shop.test/api/", "api"),
        ("shop.test/api/web", "web"),
        ("shop.test/api/web/x", "api"),
        ("a.wild.test/api", "api"),
    ]:
        assert request(cluster, url)["reply"]["body"].strip() == body
    expect(request(cluster, "shop.test/apis"), "Ingress", 404, "no rule for host shop.test")
    expect(request(cluster, "shop.test/files"), "server", 404, "passes on the whole path")
    expect(request(cluster, "shop.test/empty"), "Service", 503, "matches no Pod")
    expect(request(cluster, "shop.test/missing"), "Ingress", 503, "does not exist")
    expect(request(cluster, "shop.test/port"), "Ingress", 503, "no such port")
    fallback = {"metadata": {"name": "rest"}, "spec": {"defaultBackend": backend("web")}}
    create(cluster, fallback, "ingresses")
    assert request(cluster, "shop.test", host="other.test")["reply"]["body"].strip() == "web"
