// What the page's controls do. They only send requests. The page changes when a watch event arrives.

import { command, get, pathOf, send } from "../lib/api.js";
import { readHistory } from "./cluster.js";
import { notify } from "./view.js";

/** Returns the reply, or says what went wrong and returns nothing. */
async function attempt(work) {
  try {
    const reply = await work();
    await readHistory();
    return reply;
  } catch (error) {
    notify(error.message, "bad");
  }
}

let lastSent = 0;
let lastAnswered = 0;

/** Replies can arrive in any order. One is `overtaken` if a later command has already had its answer. */
export async function order(name, parameters) {
  const number = ++lastSent;
  const reply = await attempt(() => command(name, parameters));
  lastAnswered = Math.max(lastAnswered, number);
  return reply && { ...reply, overtaken: number < lastAnswered };
}

export function remove(object, options = {}) {
  // The same name with a new UID is another object, and not the one that was on the screen.
  const preconditions = { uid: object.metadata.uid };
  return attempt(() => send("DELETE", pathOf(object), { propagationPolicy: "Background", ...options, preconditions }));
}

/** A JSON patch, for this object and not for a later one of the same name. */
export function patch(object, operations) {
  const sameUid = { op: "test", path: "/metadata/uid", value: object.metadata.uid };
  return attempt(() => send("PATCH", pathOf(object), [sameUid, ...operations], "application/json-patch+json"));
}

let scaling = Promise.resolve();

/** Quick clicks wait for each other, so that each one counts. */
export function scaleBy(workload, change) {
  const path = `${pathOf(workload)}/scale`;
  const scale = async () => {
    const replicas = Math.max(0, ((await get(path)).spec.replicas ?? 0) + change);
    await send("PATCH", path, { spec: { replicas } }, "application/merge-patch+json");
  };
  scaling = scaling.then(() => attempt(scale));
}
