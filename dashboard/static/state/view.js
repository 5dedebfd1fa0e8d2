// What the viewer has chosen to look at, and when the page is drawn again.

import { recall } from "../lib/memory.js";
import { oneAtATime, sleep } from "../lib/pace.js";

export const view = {
  readOnly: false,
  theme: recall("theme") ?? "",
  labs: false,
  tab: "Manifest",
  // The panel that is enlarged, and which lower one shows while labs take up room.
  enlarged: "",
  lower: "components",
  // "Nodes" or "Services". While it is empty, the page chooses.
  beside: "",
  // The only namespace to show. If it is empty, all are shown.
  namespace: "",
  // The inspected object, as it was when chosen, and which part of it the inspector shows.
  selected: null,
  part: "Facts",
  notice: null,
};

const BETWEEN_URGENT_DRAWINGS = 200;

let paint;
let noticeTimer;
let isUrgent = false;
let lastUrgent = -Infinity;
let endRest;

export function setPainter(painter) {
  paint = painter;
}

/** However many changes arrive, drawing takes a third of the time at most, so the page stays responsive. */
export const redraw = oneAtATime(async () => {
  await new Promise(requestAnimationFrame);
  const started = performance.now();
  paint({ routine: !isUrgent });
  isUrgent = false;
  // The browser lays the page out before any timer fires, so that work is counted too.
  await sleep(0);
  if (isUrgent) return;
  await new Promise((resolve) => {
    endRest = resolve;
    setTimeout(resolve, 2 * (performance.now() - started));
  });
});

/** Draws in the next frame, even if the page is resting. A flood of calls is treated like any other changes. */
export function redrawUrgently() {
  if (performance.now() - lastUrgent > BETWEEN_URGENT_DRAWINGS) {
    lastUrgent = performance.now();
    isUrgent = true;
    endRest?.();
  }
  redraw();
}

export function show(changes) {
  Object.assign(view, changes);
  paint({ routine: false });
}

export function isSelected(object) {
  return view.selected?.metadata.uid === object.metadata.uid;
}

export function notify(text, tone = "quiet") {
  show({ notice: { text, tone } });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => show({ notice: null }), tone === "bad" ? 12_000 : 5000);
}
