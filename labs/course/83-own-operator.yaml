version: 1
name: own-operator
title: Write an operator
part: Write your own
intro: |
  An operator is a kind of your own, and a controller for it. Your kind is Website. It has an image
  and a number of replicas, and your controller runs a Deployment for each one.

  `miniplane lab check` tries things on your running program, and then undoes them. So keep the
  program running while you check.

files:
  definition.yaml: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: websites.example.com
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Website, plural: websites}
      versions:
        - name: v1
          served: true
          storage: true
          # TODO: give it a status subresource.
          schema:
            openAPIV3Schema:
              type: object
              required: [spec]
              properties:
                spec:
                  type: object
                  # TODO: require an image.
                  properties:
                    image: {type: string}
                    # TODO: replicas is at least 0, and 1 by default.
                    replicas: {type: integer}
                status:
                  type: object
                  properties:
                    ready: {type: integer}
  website.yaml: |
    apiVersion: example.com/v1
    kind: Website
    metadata:
      name: shop
    spec:
      image: nginx:1.27
      replicas: 2
  my_operator.py: |
    """An operator that runs a Deployment for each Website."""

    import miniplane
    from miniplane.models import Deployment, Model, ObjectMeta, Resource


    class WebsiteSpec(Model):
        image: str
        replicas: int


    class Website(Resource):
        api_version, kind, plural = "example.com/v1", "Website", "websites"
        spec: WebsiteSpec
        status: dict[str, int] = {}


    def deployment_for(site: Website) -> Deployment:
        labels, containers = {"website": site.name}, [{"name": "web", "image": site.spec.image}]
        pod = {"metadata": {"labels": labels}, "spec": {"containers": containers}}
        spec = {"replicas": site.spec.replicas, "selector": {"matchLabels": labels}, "template": pod}
        meta = ObjectMeta(name=site.name, namespace=site.namespace, owner_references=[site.as_owner()])
        return Deployment.model_validate({"metadata": meta, "spec": spec})


    def setup(component: miniplane.Component) -> None:
        async def reconcile(key: str) -> None:
            site, found, client = sites.get(key), deployments.get(key), component.client
            if not site or site.deleting or (found and found.controller != site.as_owner()):
                return  # The garbage collector deletes what we own, and we touch nothing else.
            wanted = deployment_for(site)
            # TODO 1: if there is no Deployment, `await client.create(wanted, why="...")`.
            # TODO 2: if its image or its replicas differ from the Website's, replace its spec.
            # TODO 4: otherwise, write `found.status.ready_replicas` into the Website's status.

        sites, deployments = component.informer(Website), component.informer(Deployment)
        loop = component.loop("my-operator", reconcile)
        loop.watch(sites)
        # TODO 3: what else must wake the loop? A Deployment has the same key as its Website.


    if __name__ == "__main__":
        miniplane.run("my-operator", setup)

questions:
  - ask: You define the kind Website. No operator runs yet. What happens when you apply a Website?
    choose:
      - It is stored, and nothing else happens
      - It is refused, because no controller handles its kind
      - It is stored, and soon gets the status Pending
      - It is stored, and the built-in controllers create its Pods
    explanation: A definition only gives the API server a new shape of data. All behaviour comes from a controller.
  - ask: Later, your operator is stopped, and you delete a Website. What happens to the Deployment that it owns?
    choose:
      - It is deleted all the same
      - It stays until the operator runs again
      - It stays for ever
    explanation: The garbage collector follows owner references, for your kinds as for any other.

tasks:
  - do: |
      Save `definition.yaml`, and do its three TODOs. Apply it, and then the Website. See what
      a step does.

          miniplane lab file definition.yaml > definition.yaml
          miniplane apply -f definition.yaml
          miniplane lab file website.yaml | miniplane apply -f -
          miniplane step
    checks:
      - that: the Website shop exists, and wants two Pods
        objects: websites.example.com/shop
        where: {spec.replicas: 2}
      - that: the API server enforces your definition
        try:
          - {apply: {apiVersion: example.com/v1, kind: Website, metadata: {name: no-image}, spec: {replicas: 1}}, refused: 422, why: It has no image.}
          - {apply: {apiVersion: example.com/v1, kind: Website, metadata: {name: negative}, spec: {image: nginx, replicas: -1}}, refused: 422, why: It wants -1 replicas.}
          - apply: {apiVersion: example.com/v1, kind: Website, metadata: {name: plain}, spec: {image: nginx}, status: {ready: 9}}
            why: It does not set `replicas`, and its status says that 9 are ready.
        then:
          - {that: replicas is 1 by default, objects: websites.example.com/plain, where: {spec.replicas: 1}}
          - that: a status in a manifest is ignored, as it is with a status subresource
            objects: websites.example.com/plain
            where: {status.ready: null}
    hints:
      - "`kubectl explain crd.spec.versions` describes each field. The schema is OpenAPI."
      - |
        Each TODO is one line. `miniplane examples operator/definition.yaml` prints a whole definition.

            subresources: {status: {}}
            required: [image]
            replicas: {type: integer, minimum: 0, default: 1}
  - do: |
      Save the skeleton, and fill in TODO 1. Run it in a terminal of its own, with the Python that
      miniplane is installed in, and step. After each edit, end it with Ctrl-C and run it again.

          miniplane lab file my_operator.py > my_operator.py
          MINIPLANE_SERVER=$SERVER python my_operator.py
    checks:
      - that: my-operator created the Deployment shop
        writes: deployment/shop
        where: {actor: my-operator, verb: create}
      - that: your running operator gives a new Website a Deployment, which the Website owns
        try:
          - apply: {apiVersion: example.com/v1, kind: Website, metadata: {name: blog}, spec: {image: "nginx:1.28", replicas: 1}}
            why: It wants one replica of nginx:1.28.
          - step: 1
          - apply:
              apiVersion: apps/v1
              kind: Deployment
              metadata:
                name: blog
                ownerReferences: [{apiVersion: example.com/v1, kind: Website, name: blog, uid: blog, controller: true}]
              spec:
                selector: {matchLabels: {website: blog}}
                template: {metadata: {labels: {website: blog}}, spec: {containers: [{name: web, image: "nginx:1.28"}]}}
            by: my-operator
            standIn: true
        then:
          - that: the Deployment has its image, its replicas, and the Website as its owner
            objects: deployment/blog
            where: {IMAGES: "nginx:1.28", spec.replicas: 1, metadata.ownerReferences.kind: Website}
    hints:
      - "`found` is None if the Deployment does not exist."
      - |
        Create it, and return. The next call will find it.

            if not found:
                await client.create(wanted, why=f"Website {site.name} has no Deployment")
                return
  - do: |
      Do TODO 2 and 3. The Deployment must follow its Website when that changes. It must also come
      back to it when someone changes the Deployment by hand.
    checks:
      - that: the Deployment follows a change to its Website
        try:
          - {patch: websites.example.com/shop, with: {spec: {image: "httpd:2.4"}}}
          - step: 1
          - {patch: deployment/shop, with: {spec: {template: {spec: {containers: [{name: web, image: "httpd:2.4"}]}}}}, by: my-operator, standIn: true}
        then:
          - {that: it has the new image, objects: deployment/shop, where: {IMAGES: "httpd:2.4"}}
      - that: a change to the Deployment by hand is undone
        try:
          - step: 1
          - {patch: deployment/shop, with: {spec: {replicas: 5}}}
          - step: 2
          - {patch: deployment/shop, with: {spec: {replicas: 2}}, by: my-operator, standIn: true}
        then:
          - {that: it wants two Pods again, objects: deployment/shop, where: {spec.replicas: 2}}
    hints:
      - Compare only the fields that a Website decides. The API server fills in many others.
      - |
        TODO 2.

            image = found.spec.template.spec.containers[0].image
            if (image, found.spec.replicas) != (site.spec.image, site.spec.replicas):
                await client.replace(found.replace(spec=wanted.spec), why="it differs from its Website")
      - |
        TODO 3. Without it, nothing calls `reconcile` when only the Deployment changes.

            loop.watch(deployments)
  - do: |
      Do TODO 4, so that a Website's `status.ready` says how many of its Pods are Ready. Step until
      `shop` reports two.

          miniplane step 5
          miniplane get website shop -o yaml
    checks:
      - that: the Website shop reports two Ready Pods
        objects: websites.example.com/shop
        where: {status.ready: 2}
      - that: the status says what is, and not what is wanted
        try:
          - {patch: websites.example.com/shop, with: {spec: {replicas: 3}}}
          - {patch: node, with: {spec: {unschedulable: true}}}
          - step: 3
        then:
          - {that: it still reports two while a third Pod has no node, objects: websites.example.com/shop, where: {status.ready: 2}}
      - that: the status follows the Pods
        try:
          - {patch: websites.example.com/shop, with: {spec: {replicas: 1}}}
          - step: 3
          - {patch: websites.example.com/shop, subresource: status, with: {status: {ready: 1}}, by: my-operator, standIn: true}
        then:
          - {that: it reports one, objects: websites.example.com/shop, where: {status.ready: 1}}
    hints:
      - |
        The Deployment has already counted. A write to the status must name that subresource, or it
        is ignored. And if TODO 2 compares whole specs, they always differ, because the API server
        fills in defaults. Then your code never gets to TODO 4.
      - |
        Add this to the `if` of TODO 2. `miniplane examples my_operator.py` prints it all.

            elif site.status != (status := {"ready": found.status.ready_replicas}):
                why = f"its Deployment has {status['ready']} ready"
                await client.replace(site.replace(status=status), subresource="status", why=why)

explanation: |
  The definition gave you storage, validation, watches and `kubectl`, with no code. Your controller
  gave the kind its meaning. It never touches a Pod: it writes a Deployment, and the built-in
  controllers do the rest.

  Users write `spec`, and the operator writes `status`. The subresource keeps the two apart. You
  wrote no code for a deleted Website, because the garbage collector deletes what it owns.

  End your operator with Ctrl-C.
evidence:
  - that: your operator's writes to the Deployment
    writes: deployment
    where: {actor: my-operator}
    show: [verb, why]

solution:
  - &skeleton {apply: definition.yaml}
  - &complete
    patch: customresourcedefinition/websites.example.com
    with:
      spec:
        versions:
          - name: v1
            served: true
            storage: true
            subresources: {status: {}}
            schema:
              openAPIV3Schema:
                type: object
                required: [spec]
                properties:
                  spec:
                    type: object
                    required: [image]
                    properties: {image: {type: string}, replicas: {type: integer, minimum: 0, default: 1}}
                  status: {type: object, properties: {ready: {type: integer}}}
  - &website {apply: website.yaml}
  - apply: &deployment
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: shop}
      spec:
        replicas: 2
        selector: {matchLabels: {website: shop}}
        template: {metadata: {labels: {website: shop}}, spec: {containers: [{name: web, image: "nginx:1.27"}]}}
    by: my-operator
    why: A program must make these writes. `miniplane examples my_operator.py` prints one.
  - step: 4
  - &report {patch: websites.example.com/shop, subresource: status, with: {status: {ready: 2}}, by: my-operator}
wrong:
  leave the definition as it is: [*skeleton, *website]
  expect the cluster to act on a Website: [*skeleton, *complete, *website, {step: 4}]
  create the Deployment by hand: [*skeleton, *complete, *website, {apply: *deployment}, {step: 4}]
  create it once, and exit: [*skeleton, *complete, *website, {apply: *deployment, by: my-operator}, {step: 4}, *report]
