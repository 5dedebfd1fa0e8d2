// Time: run or pause, one step, one component's turn, and the speed.

import { order } from "../state/actions.js";
import { cluster } from "../state/cluster.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { count, sortBy } from "../lib/lists.js";
import { components } from "../state/objects.js";
import { faultText } from "../text/faults.js";
import { notify, redraw, view } from "../state/view.js";

const SPEEDS = [0.25, 0.5, 1, 2, 5, 10, 50];
let chosen = "";

export function clockView() {
  const { paused, tick, speed = 1 } = cluster.simulation;
  const disabled = view.readOnly;
  const runOrPause = { disabled, onclick: () => order(paused ? "resume" : "pause") };
  const title = "One second passes, then each component takes a turn";
  return [
    h("p.now", h("b", `${tick} s`), h("span.muted", paused ? "paused" : "running")),
    h("button.run.primary", runOrPause, icon(paused ? "run" : "pause"), paused ? "Run" : "Pause"),
    h("button.step", { disabled, title, onclick: step }, icon("step"), "Step"),
    turnView(),
    speedView(speed),
  ];
}

async function step() {
  const reply = await order("step", { count: 1 });
  if (!reply || reply.overtaken || sayWhatFailed(reply)) return;
  if (reply.skipped?.length) sayWhoWasSkipped(reply);
}

function turnView() {
  const names = components().map(({ component }) => component);
  const next = names.includes(chosen) ? chosen : (names[0] ?? "");
  const disabled = view.readOnly || !next;
  const onclick = () => {
    chosen = names[(names.indexOf(next) + 1) % names.length];
    redraw();
    takeTurn(next);
  };
  const onchange = ({ target }) => {
    chosen = target.value;
    redraw();
  };
  const title = "This component works its queue, and no time passes";
  // The node's name comes first, because a narrow field cuts off the end.
  const options = names.map((name) => h("option", { key: name, value: name }, name.replace(/^kubelet\/(.*)/, "$1 kubelet")));
  return h("div.joined",
    h("button", { disabled, title, onclick }, "One turn"),
    h("select", { "aria-label": "Whose turn", value: next, disabled, onchange }, options));
}

async function takeTurn(name) {
  const reply = await order("step", { turn: name });
  if (!reply || reply.overtaken || sayWhatFailed(reply)) return;
  if (reply.skipped?.some((each) => each.name === name)) return sayWhoWasSkipped(reply);
  const writes = reply.turns.flatMap((turn) => turn.wrote).filter(({ kind }) => kind !== "Event");
  const made = `made ${reply.omitted ? "over " : ""}${count(writes.length, "write")}`;
  notify(`${name} ${writes.length ? made : "had nothing to change"}.`);
}

function sayWhatFailed({ turns }) {
  const turn = turns.find(({ faults }) => faults?.length);
  if (turn) notify(`${turn.component}: ${faultText(turn.faults[0])}`, "warn");
  return Boolean(turn);
}

function sayWhoWasSkipped({ skipped }) {
  notify(`Skipped: ${skipped.map(({ name, state }) => `${name} (${state})`).join(", ")}.`, "warn");
}

function speedView(speed) {
  const onchange = ({ target }) => order("speed", { speed: Number(target.value) });
  const speeds = sortBy(new Set([...SPEEDS, speed]), Number);
  const options = speeds.map((each) => h("option", { key: each, value: each }, `${each}×`));
  return h("label.row",
    h("span.muted", "Speed"),
    h("select", { value: speed, disabled: view.readOnly, onchange }, options));
}
