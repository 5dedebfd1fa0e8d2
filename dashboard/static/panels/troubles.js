// Above the tree, the troubles that it may not show: Pods that fail out of view, and stopped components.

import { order } from "../state/actions.js";
import { all, cluster } from "../state/cluster.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/lists.js";
import { conditionOf, oldestFirst, restartsOf } from "../state/objects.js";
import { inChosenNamespace } from "../state/ownership.js";
import { inspect, status, toneOf } from "./parts.js";
import { isSelected, view } from "../state/view.js";

/** Each press goes to the next Pod that fails. */
export function failingView() {
  const failing = all("pods").filter((pod) => fails(pod) && inChosenNamespace(pod));
  const onclick = () => {
    const pods = oldestFirst(failing);
    inspect(pods[(pods.findIndex(isSelected) + 1) % pods.length]);
    document.querySelector("#tree .pod[aria-pressed='true']")?.scrollIntoView({ block: "nearest" });
  };
  return failing.length > 0 &&
    h("button.failing-pods.small", { onclick }, status("bad", `${count(failing.length, "Pod")} in trouble`));
}

/** A crash loop counts between its crashes too, or the button would flicker. */
function fails(pod) {
  const isRetrying = toneOf(pod) === "warn" && restartsOf(pod) > 0;
  // ContainerCreating has a message only if something holds it up, such as a missing volume.
  const isStuck = toneOf(pod) === "warn" && pod.status?.containerStatuses?.some(({ state }) => state?.waiting?.message);
  return toneOf(pod) === "bad" || isRetrying || isStuck || conditionOf(pod, "PodScheduled")?.reason === "Unschedulable";
}

/** A stopped component writes nothing, so nothing else in the picture names it as the cause. */
export function stoppedView() {
  const { stopped = [] } = cluster.simulation;
  const kubelets = stopped.filter((name) => name.startsWith("kubelet/"));
  const groups = [...stopped.filter((name) => !kubelets.includes(name)).map((name) => [name]), kubelets];
  return groups.filter((names) => names.length).map((names) => {
    const onclick = () => names.forEach((name) => order("start", { name }));
    const start = { onclick, "aria-label": `Start ${names.join(", ")}` };
    return h("div.stopped.note.row.warn", { key: names[0] },
      h("p", sentenceFor(names)),
      !view.readOnly && h("button.small.push", start, "Start"));
  });
}

function sentenceFor(names) {
  const [name] = names;
  if (name === "controllers") return "The controllers are stopped, so they create, replace and delete nothing.";
  if (name === "scheduler") return "The scheduler is stopped, so it gives no Pod a node.";
  if (!name.startsWith("kubelet/")) return `The component ${name} is stopped, so it acts on nothing.`;
  const who = names.length > 1 ? `${names.length} kubelets are` : `The kubelet of ${name.split("/")[1]} is`;
  return `${who} stopped, so no Pod there starts or stops. None answers either, as if its node had failed.`;
}
