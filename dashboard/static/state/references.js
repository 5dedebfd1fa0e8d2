// Which objects name or select which others. Only ownerReferences hold a UID, so any other
// reference can name something that does not exist.

import { all, cluster } from "./cluster.js";
import { once } from "../lib/lists.js";

const RBAC = "rbac.authorization.k8s.io";

/** Each reference has a `group`, a `kind` and a `name`. It may have a `namespace`, or be `optional`. */
export const referencesOf = once((object) => {
  const named = NAMED_BY[object.resource.collection]?.(object).flat(2).filter((each) => each?.name) ?? [];
  // Where one object is named twice, the reference that is not optional counts.
  const unique = new Map();
  for (const each of named) {
    const key = `${each.kind} ${each.namespace} ${each.name}`;
    if (!unique.has(key) || !each.optional) unique.set(key, { namespace: object.metadata.namespace, ...each });
  }
  return [...unique.values()];
});

const to = (kind, name, more) => ({ group: "", kind, name, ...more });
const source = (kind, from) => from && to(kind, from.name ?? from.secretName, { optional: from.optional });
const storageClass = ({ storageClassName }, optional) => to("StorageClass", storageClassName, { group: "storage.k8s.io", optional });
const inTemplate = ({ spec }) => inPodSpec(spec.template?.spec ?? {});
const inBinding = ({ roleRef, subjects = [] }) => [
  to(roleRef.kind, roleRef.name, { group: RBAC }),
  subjects.filter(({ kind }) => kind === "ServiceAccount")
    .map(({ kind, name, namespace }) => to(kind, name, namespace && { namespace })),
];

const NAMED_BY = {
  pods: ({ spec }) => [inPodSpec(spec), to("Node", spec.nodeName)],
  deployments: inTemplate,
  replicasets: inTemplate,
  replicationcontrollers: inTemplate,
  daemonsets: inTemplate,
  jobs: inTemplate,
  cronjobs: ({ spec }) => inTemplate(spec.jobTemplate),
  statefulsets: (set) => [inTemplate(set), to("Service", set.spec.serviceName)],
  // A volume and a claim can agree on the name of a class that does not exist.
  persistentvolumeclaims: ({ spec }) => [to("PersistentVolume", spec.volumeName), storageClass(spec, Boolean(spec.volumeName))],
  persistentvolumes: ({ spec }) => [storageClass(spec, true)],
  ingresses: ({ spec = {} }) => [
    [spec.defaultBackend, ...(spec.rules ?? []).flatMap((rule) => rule.http?.paths ?? []).map((path) => path.backend)]
      .map((backend) => to("Service", backend?.service?.name)),
    (spec.tls ?? []).map(({ secretName }) => to("Secret", secretName)),
    to("IngressClass", spec.ingressClassName, { group: "networking.k8s.io" }),
  ],
  horizontalpodautoscalers: ({ spec: { scaleTargetRef: { apiVersion = "", kind, name } } }) =>
    [to(kind, name, { group: apiVersion.split("/").at(-2) ?? "" })],
  rolebindings: inBinding,
  clusterrolebindings: inBinding,
};

function inPodSpec({ containers = [], initContainers = [], volumes = [], imagePullSecrets = [], ...spec }) {
  const every = [...initContainers, ...containers];
  const variables = every.flatMap(({ env = [], envFrom = [] }) => [...env.map((each) => each.valueFrom ?? {}), ...envFrom]);
  // Every Pod gets this volume from the API server, so it says nothing about the application.
  const own = volumes.filter(({ name }) => !name.startsWith("kube-api-access-"));
  const mounts = own.flatMap((volume) => volume.projected?.sources ?? volume);
  return [
    ...variables.map((each) => source("ConfigMap", each.configMapKeyRef ?? each.configMapRef)),
    ...mounts.map((each) => source("ConfigMap", each.configMap)),
    ...variables.map((each) => source("Secret", each.secretKeyRef ?? each.secretRef)),
    ...mounts.map((each) => source("Secret", each.secret)),
    ...imagePullSecrets.map(({ name }) => to("Secret", name, { optional: true })),
    ...mounts.map((each) => to("PersistentVolumeClaim", each.persistentVolumeClaim?.claimName)),
    to("ServiceAccount", spec.serviceAccountName),
    to("PriorityClass", spec.priorityClassName, { group: "scheduling.k8s.io" }),
  ];
}

export function pointsAt({ group, kind, namespace, name }, { resource, metadata }) {
  return name === metadata.name && kind === resource.kind && group === resource.group &&
    (!resource.namespaced || namespace === metadata.namespace);
}

/** The object that a reference names, if it exists. */
export function targetOf(reference) {
  const resource = cluster.resources.get(`${reference.group}/${reference.kind}`);
  return all(resource?.collection).find((each) => pointsAt(reference, each));
}

export function missingFrom(object) {
  return referencesOf(object).filter((each) => !each.optional && !targetOf(each));
}

export function usersOf(object) {
  return Object.keys(NAMED_BY).flatMap(all).filter((each) => referencesOf(each).some((it) => pointsAt(it, object)));
}

const SELECTOR_OF = {
  services: ({ spec }) => spec.type !== "ExternalName" && Object.keys(spec.selector ?? {}).length > 0 && { matchLabels: spec.selector },
  networkpolicies: ({ spec }) => spec?.podSelector ?? {},
  poddisruptionbudgets: ({ spec }) => spec?.selector,
};

/** Null for an object that has no selector of Pods. */
export function podsSelectedBy(object) {
  const hasSelector = SELECTOR_OF[object.resource.collection]?.(object);
  return hasSelector ? all("pods").filter((pod) => selects(object, pod)) : null;
}

export function selectorsOf(pod) {
  return Object.keys(SELECTOR_OF).flatMap(all).filter((each) => selects(each, pod));
}

function selects(object, { metadata: { namespace, labels = {} } }) {
  const selector = SELECTOR_OF[object.resource.collection](object);
  if (!selector || namespace !== object.metadata.namespace) return false;
  const holds = ({ key, operator, values = [] }) => ({
    In: values.includes(labels[key]),
    NotIn: !values.includes(labels[key]),
    Exists: Object.hasOwn(labels, key),
    DoesNotExist: !Object.hasOwn(labels, key),
  })[operator];
  return Object.entries(selector.matchLabels ?? {}).every(([key, value]) => labels[key] === value) &&
    (selector.matchExpressions ?? []).every(holds);
}
