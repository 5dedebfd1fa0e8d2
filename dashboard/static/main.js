// The page is a client of list and watch: it follows the cluster, and draws what it has seen.

import { besideView } from "./panels/beside.js";
import { clockView } from "./panels/clock.js";
import { cluster, follow, isFast } from "./state/cluster.js";
import { componentsView } from "./panels/components.js";
import { connectionView, restartView } from "./panels/connection.js";
import { render } from "./lib/dom.js";
import { mountEditor } from "./panels/editor.js";
import { eventsView } from "./panels/events.js";
import { noticeView, tabsView, toolsView } from "./panels/frame.js";
import { findView } from "./panels/find.js";
import { inspectorView } from "./panels/inspector.js";
import { keepingFocus } from "./lib/focus.js";
import { loadView } from "./panels/load.js";
import { meetServer } from "./state/server.js";
import { oneAtATime, sleep } from "./lib/pace.js";
import { leaveDesk } from "./panels/parts.js";
import { timelineView } from "./panels/timeline.js";
import { trafficView } from "./panels/traffic.js";
import { treeView } from "./panels/tree.js";
import { redraw, redrawUrgently, setPainter, show, view } from "./state/view.js";

const FRAME = { connection: connectionView, restart: restartView, tools: toolsView, tabs: tabsView, notice: noticeView };
const PANELS = {
  clock: clockView,
  timeline: timelineView,
  traffic: trafficView,
  tree: treeView,
  nodes: besideView,
  components: componentsView,
  events: eventsView,
  inspector: inspectorView,
  find: findView,
  load: loadView,
};

// Under a fast clock, the page waits this many milliseconds between drawings, and longer for its lists.
const BETWEEN_DRAWINGS = 70;
const BETWEEN_LISTS = 500;
const LISTS = ["components", "events"];

const element = (id) => document.getElementById(id);
let clusterChanged = false;
let listsDrawn = 0;

function paint({ routine }) {
  const { theme, enlarged, lower } = view;
  const pace = isFast() ? "fast" : "";
  Object.assign(document.documentElement.dataset, { theme, enlarged, lower, pace, link: cluster.link });
  element("labs").hidden = !view.labs;
  element("editor").hidden = view.tab !== "Manifest";
  element("inspector").hidden = view.tab !== "Inspector";
  element("find").hidden = view.tab !== "Find";
  const views = cluster.simulation ? { ...FRAME, ...PANELS } : FRAME;
  const listsWait = routine && isFast() && performance.now() - listsDrawn < BETWEEN_LISTS;
  if (!listsWait) listsDrawn = performance.now();
  for (const id in views) {
    if (!element(id).hidden && !(listsWait && LISTS.includes(id))) render(element(id), views[id]());
  }
  if (clusterChanged) document.dispatchEvent(new Event("cluster-changed"));
  clusterChanged = false;
}

// Each press of Escape takes back one thing, unless a control or a dialog has a use for it.
document.addEventListener("keydown", ({ key, defaultPrevented, target }) => {
  if (key !== "Escape" || defaultPrevented || target.closest("dialog")) return;
  if (view.enlarged) show({ enlarged: "" });
  else if (view.notice) show({ notice: null });
  else leaveDesk();
});

const redrawSoon = oneAtATime(async () => {
  redraw();
  if (isFast()) await sleep(BETWEEN_DRAWINGS);
});

setPainter((options) => keepingFocus(() => paint(options)));
await meetServer(() => {
  cluster.link = "lost";
  redraw();
});
follow((byUser) => {
  clusterChanged = true;
  if (byUser) redrawUrgently();
  else redrawSoon();
});
await mountEditor(element("editor"));
