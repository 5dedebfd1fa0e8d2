// What a load does to some containers under their present limits, in a sentence.

import { amount, format } from "./resources.js";

export function cpuEffect(quantity, containers) {
  return effect("cpu", quantity, containers, {
    over: "is throttled, never killed",
    within: "nothing is held to it",
    unlimited: "No CPU limit is set, so only the node's size holds a container back.",
  });
}

export function memoryEffect(quantity, containers) {
  return effect("memory", quantity, containers, {
    over: "is OOM-killed, and its Pod stays",
    within: "nothing is killed",
    unlimited: "No memory limit is set, so no limit kills a container.",
  });
}

function effect(resource, quantity, containers, words) {
  if (!quantity) return "";
  const load = amount(resource, quantity);
  const limits = containers.map((each) => amount(resource, each.resources?.limits?.[resource])).filter(Boolean);
  if (!limits.length) return words.unlimited;
  const lowest = limits.reduce((a, b) => Math.min(a, b));
  const which = limits.every((limit) => limit === lowest) ? "the limit" : "the lowest limit";
  const compared = `${which} of ${format(resource, lowest)}`;
  const over = limits.filter((limit) => load > limit).length;
  if (!over) return `${format(resource, load)} is within ${compared}: ${words.within}.`;
  const who = over === containers.length ? "each container" : `each of ${over} in ${containers.length} containers`;
  return `${format(resource, load)} is over ${compared}: ${who} ${words.over}.`;
}

const PROBE_FAILURES = {
  readiness: "Failing readiness makes a Pod unready, and restarts nothing.",
  liveness: "Failing liveness makes the kubelet kill the container.",
  startup: "Failing startup makes the kubelet kill a container that has yet to pass it.",
};

export function probeEffect(probe, containers) {
  return containers.some((container) => container[`${probe}Probe`])
    ? PROBE_FAILURES[probe]
    : `No container has a ${probe} probe to fail.`;
}
