// The page's cache of the cluster, kept by list and watch. Its counterpart is an informer.
// One WebSocket carries the lists and the watches of every kind: see apiserver/simulation/overview.py.

import { get, openSocket, ROUTES } from "../lib/api.js";
import { sortBy } from "../lib/lists.js";
import { oneAtATime, sleep } from "../lib/pace.js";
import { view } from "./view.js";

const WRITES_KEPT = 80;
// The server sends a bookmark every 5 seconds, so a longer silence is a dead connection.
const LONGEST_SILENCE = 12_000;

/**
 * Beside these, one Map for each collection, such as `pods` or `shops.example.com`. It holds the
 * objects by UID, with the latest change last.
 */
export const cluster = {
  link: "connecting",
  // What the server says of each kind, by "GROUP/KIND".
  resources: new Map(),
  history: { present: null, entries: [] },
  writes: [],
  get simulation() {
    return this.simulations?.values().next().value;
  },
};

let changed;

export function all(collection) {
  return [...(cluster[collection]?.values() ?? [])];
}

/** Whether the clock runs faster than anybody can read. */
export function isFast() {
  return !cluster.simulation?.paused && cluster.simulation?.speed > 2;
}

/** The kind that an object or a reference names, if this cluster has it. */
export function resourceOf({ apiVersion = "", group = apiVersion.split("/").at(-2) ?? "", kind }) {
  return cluster.resources.get(`${group}/${kind}`);
}

/** List, watch until the server ends the watches, and begin again. `onChange` is told whether a user wrote. */
export async function follow(onChange) {
  changed = onChange;
  for (;;) {
    try {
      await listAndWatch();
    } catch {
      cluster.link = "lost";
      changed();
      await sleep(500);
    }
  }
}

/** History has no watch of its own, so it is read again when anything else has changed. */
export const readHistory = oneAtATime(async () => {
  cluster.history = await get(`${ROUTES}/history`).catch(() => cluster.history);
  changed();
});

// A whole class may be following, so followers ask less often. A fast clock makes history long to read.
const readHistorySoon = oneAtATime(() => readHistory().then(() => sleep(view.readOnly ? 2000 : isFast() ? 1000 : 200)));

/** Resolves when the server ends the watches, as at a rewind. Rejects if the connection fails. */
function listAndWatch() {
  const socket = openSocket(`${ROUTES}/overview`, [["allowWatchBookmarks", true]]);
  let silence;
  return new Promise((resolve, reject) => {
    const heard = () => {
      clearTimeout(silence);
      silence = setTimeout(reject, LONGEST_SILENCE);
    };
    heard();
    socket.onerror = reject;
    socket.onclose = (event) => (event.wasClean ? resolve() : reject());
    socket.onmessage = ({ data }) => {
      heard();
      const lines = data.split("\n").filter(Boolean).map((line) => JSON.parse(line));
      const news = lines.filter(({ type }) => type !== "BOOKMARK");
      if (news.some(({ type }) => type === "ERROR")) return resolve();
      if (!news.length) return;
      news.forEach(take);
      changed(news.some(({ type, object }) => type === "WRITE" && object.user));
      readHistorySoon();
    };
  }).finally(() => {
    clearTimeout(silence);
    socket.onmessage = null;
    socket.close();
  });
}

function take({ type, object }) {
  if (type === "SNAPSHOT") takeSnapshot(object);
  else if (type === "WRITE") takeWrite(object);
  else object.rows.forEach((row) => takeRow(type, row));
}

/** All lists are replaced together, so that after a rewind the page never mixes two moments. */
function takeSnapshot({ lists, writes }) {
  for (const { collection } of cluster.resources.values()) delete cluster[collection];
  Object.assign(cluster, { resources: new Map(), writes, link: "live" });
  for (const { resource, table } of lists) {
    const { group, kind, plural, custom } = resource;
    const collection = custom ? `${plural}.${group}` : plural;
    const columns = table.columnDefinitions.map((column) => column.name);
    cluster.resources.set(`${group}/${kind}`, { ...resource, collection, columns });
    cluster[collection] = new Map();
    const rows = sortBy(table.rows, (row) => Number(row.object.metadata.resourceVersion));
    rows.forEach((row) => takeRow("ADDED", row));
  }
}

/** An object is kept with its `resource`, and the `cells` that `kubectl get` prints for it. */
function takeRow(type, { object, cells }) {
  const resource = resourceOf(object);
  const objects = cluster[resource.collection];
  objects.delete(object.metadata.uid);
  if (type === "DELETED") return;
  const named = Object.fromEntries(resource.columns.map((name, index) => [name, cells[index]]));
  objects.set(object.metadata.uid, { ...object, resource, cells: named });
}

function takeWrite(write) {
  if (cluster.writes.push(write) > WRITES_KEPT) cluster.writes.shift();
}
