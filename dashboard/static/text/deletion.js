// What deleting an object would lead to, as the cluster stands now.

import { all } from "../state/cluster.js";
import { activePods, collectedAfter, hasCurrentTemplate, isReady, livingOwner } from "../state/family.js";
import { count, groupBy } from "../lib/lists.js";
import { controllerOf, isCustom, stateOf } from "../state/objects.js";
import { comesWithCluster, isBookkeeping, ownedBy } from "../state/ownership.js";
import { JOB_TRACKING, podFate } from "./pod-deletion.js";
import { podsSelectedBy, pointsAt, referencesOf, targetOf } from "../state/references.js";

const CLAIM_PROTECTION = "kubernetes.io/pvc-protection";
const VOLUME_PROTECTION = "kubernetes.io/pv-protection";
// The cluster takes these finalizers off by itself.
const OWN_FINALIZERS = [
  CLAIM_PROTECTION, VOLUME_PROTECTION, JOB_TRACKING, "orphan", "foregroundDeletion",
  "customresourcecleanup.apiextensions.k8s.io",
];
const PERMANENT_NAMESPACES = ["default", "kube-node-lease", "kube-public", "kube-system"];

const FATES = {
  Pod: podFate,
  Node: () => "its Pods are removed too, and only those with a controller are replaced. To get the Node back, switch its kubelet off and on",
  Deployment: () => "the garbage collector removes its ReplicaSets and their Pods",
  ReplicaSet: replicaSetFate,
  ReplicationController: () => "its Pods go too",
  DaemonSet: () => "its Pods go too",
  StatefulSet: statefulSetFate,
  CronJob: () => "the garbage collector removes its Jobs and their Pods",
  Job: (job) => `its Pods go too, with their logs${controllerOf(job)?.kind === "CronJob" ? ". Its CronJob does not repeat this run" : ""}`,
  Service: serviceFate,
  PersistentVolumeClaim: claimFate,
  PersistentVolume: (volume) => (volume.status?.phase === "Bound" ? `it stays, as Terminating, until ${claimOf(volume)} is gone` : "it is removed"),
  Namespace: () => "every object in it is deleted too",
  CustomResourceDefinition: ({ spec }) => `every ${spec.names.kind} is deleted too`,
};

export function ifDeleted(object) {
  const { kind, metadata } = object;
  const fate = (!isCustom(object) && FATES[kind]) || otherFate;
  if (metadata.deletionTimestamp) return `It is being deleted, and waits for ${awaited(object)}.`;
  if (fate === FATES.Namespace && PERMANENT_NAMESPACES.includes(metadata.name)) return "The API server refuses to delete this namespace.";
  if (kind === "PriorityClass" && comesWithCluster(object)) return "The API server refuses to delete this class.";
  if (isInDeletedNamespace(object)) return "Its namespace is being deleted, so it goes anyway, and nothing replaces it.";
  const held = othersFinalizers(object);
  const stays = `it stays until somebody removes ${held}`;
  // A Pod's owner acts as soon as the deletion begins. The garbage collector waits for its end.
  if (fate === podFate) return `If deleted, ${fate(object)}.${held && ` But ${stays}.`}${controllerOf(object) ? delay() : ""}`;
  const needsControllers = fate !== otherFate || collectedAfter(object).length > 0;
  return `If deleted, ${held && `${stays}. Then `}${fate(object)}.${upToOwner(object)}${needsControllers ? delay() : ""}`;
}

/** Forcing only cuts the grace period short. It takes no finalizer off. */
export function canBeForced(object) {
  return object.metadata.deletionGracePeriodSeconds > 0 && !othersFinalizers(object);
}

function othersFinalizers({ metadata }) {
  return named(metadata.finalizers?.filter((name) => !OWN_FINALIZERS.includes(name)));
}

function named(finalizers = []) {
  return finalizers.length ? `its finalizer${finalizers.length > 1 ? "s" : ""} ${finalizers.join(", ")}` : "";
}

function awaited(object) {
  const { kind, metadata: { finalizers = [], deletionGracePeriodSeconds }, spec } = object;
  const held = othersFinalizers(object);
  if (held) return `somebody to remove ${held}. Forcing the deletion would not help`;
  if (deletionGracePeriodSeconds) return `the kubelet on ${spec.nodeName}, holding its reservation until then`;
  if (finalizers.includes(CLAIM_PROTECTION) && usersOf(object)) return `${usersOf(object)} to be gone`;
  if (finalizers.includes(VOLUME_PROTECTION) && object.status?.phase === "Bound") return `${claimOf(object)} to be gone`;
  if (kind === "Namespace") return "every object in it to be gone";
  return `a controller to remove ${named(finalizers) || "it"}`;
}

function isInDeletedNamespace({ metadata: { namespace } }) {
  return all("namespaces").some(({ metadata }) => metadata.name === namespace && metadata.deletionTimestamp);
}

function replicaSetFate(set) {
  const deployment = livingOwner(controllerOf(set));
  if (deployment?.kind !== "Deployment" || isCustom(deployment)) return "its Pods go too";
  const others = ownedBy(deployment, "replicasets").filter((each) => each !== set);
  const pods = activePods(set);
  const podsGo = pods.length ? "its Pods go too, and " : "";
  if (deployment.spec.paused) {
    const instead = pods.length && others.length ? ", and can only scale up another" : "";
    return `${podsGo}its paused Deployment makes no new ReplicaSet${instead}`;
  }
  if (hasCurrentTemplate(set, deployment)) return `${podsGo}its Deployment creates it again`;
  if (!pods.length) return "this old revision is lost, so a rollout cannot be undone to it";
  const isLastServing = pods.some(isReady) && !others.flatMap(activePods).some(isReady);
  const warning = isLastServing ? ". No Pod of that template is Ready, so none would be left to serve" : "";
  return `its Pods go too, and this old revision is lost: its Deployment makes Pods only from the new template${warning}`;
}

function statefulSetFate(set) {
  if (!set.spec.volumeClaimTemplates?.length) return "its Pods go too";
  const ownsClaims = ownedBy(set, "persistentvolumeclaims").length > 0;
  return ownsClaims ? "its Pods go too, and so do their claims" : "its Pods go too, but their claims stay, with their files";
}

function serviceFate(service) {
  const ownsMore = collectedAfter(service).some(({ resource }) => !isBookkeeping(resource));
  if (ownsMore || comesWithCluster(service)) return otherFate(service);
  return `its name leads nowhere, so requests to it fail${podsSelectedBy(service)?.length ? ". Its Pods keep running" : ""}`;
}

const RECLAIMED = {
  Delete: "its volume is deleted too, with its files",
  Retain: "its volume stays, as Released, with its files",
  Recycle: "its volume is emptied for another claim",
};

function claimFate(claim) {
  const volume = all("persistentvolumes").find(({ spec }) => spec.claimRef?.uid === claim.metadata.uid);
  const policy = volume?.spec.persistentVolumeReclaimPolicy;
  // Kubernetes can delete or empty only some of the volumes that were made by hand.
  const isSure = policy === "Retain" || volume?.metadata.annotations?.["pv.kubernetes.io/provisioned-by"];
  const reclaimed = isSure ? RECLAIMED[policy] : `its volume is released, and Kubernetes tries to ${policy?.toLowerCase()} it`;
  const users = usersOf(claim);
  return `${users && `it stays, as Terminating, until you delete ${users}. Then `}${volume ? reclaimed : "it is removed"}`;
}

/** A Pod that has finished still holds a claim. One without a node does not. */
function usersOf({ metadata: { namespace, name } }) {
  const uses = ({ metadata, spec }) => metadata.namespace === namespace && spec.nodeName && spec.volumes?.some((volume) =>
    name === (volume.ephemeral ? `${metadata.name}-${volume.name}` : volume.persistentVolumeClaim?.claimName));
  const pods = all("pods").filter(uses);
  if (pods.length > 1) return `the ${pods.length} Pods that use it`;
  return pods.length ? `the Pod ${pods[0].metadata.name}` : "";
}

function claimOf(volume) {
  return `its claim ${volume.spec.claimRef?.name}`;
}

function otherFate(object) {
  if (comesWithCluster(object) && object.resource.restoresBuiltIn) return "the API server creates it again, as it was at the start";
  if (isKeptUpToDate(object)) return "the component that keeps it creates another, if one is still needed";
  const byKind = groupBy(collectedAfter(object), ({ kind }) => kind);
  const dependents = [...byKind].map(([kind, { length }]) => count(length, kind, `${kind} objects`));
  if (dependents.length) return `the garbage collector also removes what it owns: ${dependents.join(", ")}`;
  return isNeededToStart(object) ? "containers that run now carry on, but a new Pod that needs it cannot start" : "it is removed";
}

function isNeededToStart(object) {
  const needs = (pod) => referencesOf(pod).some((each) => !each.optional && pointsAt(each, object));
  return ["configmaps", "secrets"].includes(object.resource.collection) && all("pods").some(needs);
}

/** Such as a Service's EndpointSlice. Its Endpoints have no owner, and are known by their name. */
function isKeptUpToDate({ resource, metadata: { namespace, name, ownerReferences = [] } }) {
  if (resource.collection !== "endpoints") return isBookkeeping(resource) && ownerReferences.some((each) => !isCustom(each) && livingOwner(each));
  const service = targetOf({ group: "", kind: "Service", namespace, name });
  return Boolean(service && podsSelectedBy(service));
}

/** We cannot know what the operator of a custom object would do. */
function upToOwner({ metadata }) {
  const owner = metadata.ownerReferences?.find(isCustom);
  return owner ? ` Whether it comes back is up to the controller of the ${owner.kind} ${owner.name}.` : "";
}

function delay() {
  const isOff = ["stopped", "dead", "unresponsive"].includes(stateOf("controllers"));
  return isOff ? " The controllers do their part only when they run again." : "";
}
