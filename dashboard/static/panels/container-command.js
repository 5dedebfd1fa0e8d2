// In the inspector: a box that runs a command in a container. Its counterpart is `kubectl exec`.

import { cluster } from "../state/cluster.js";
import { containerOf, obstacle, tail } from "./container.js";
import { h } from "../lib/dom.js";
import { exec } from "../state/exec.js";
import { redraw, show } from "../state/view.js";

const LONGEST_TRANSCRIPT = 64 * 1024;
// The lines that have been run, in any container: the next Pod often gets the same question.
let earlier = [];

export function commandView(pod) {
  const container = containerOf(pod);
  const { visit, chooser } = container;
  const transcript = tail("Output", visit.transcript ||
    h("span.muted", "Each line runs in a new shell, as with kubectl exec. Try env, ps, or wget -qO- localhost."));
  if (obstacle(container)) return [obstacle(container), visit.transcript && transcript];
  const oninput = ({ target }) => (visit.typed = target.value);
  const onkeydown = (event) => {
    const { key, ctrlKey, target } = event;
    if (key === "Enter") run(container);
    // With text selected, Ctrl+C copies it.
    if (key === "c" && ctrlKey && target.selectionStart === target.selectionEnd) visit.running?.stop();
    if (key === "ArrowUp" || key === "ArrowDown") {
      event.preventDefault();
      recall(visit, key === "ArrowUp" ? -1 : 1);
    }
  };
  const field = { type: "text", "aria-label": "Command", value: visit.typed, oninput, onkeydown, spellcheck: "false", autocapitalize: "off" };
  const onclick = () => (visit.running ? visit.running.stop() : run(container));
  return [
    chooser && h("div.row", chooser),
    transcript,
    visit.running && cluster.simulation.paused && h("p.small-print", "The cluster is paused. A command that waits goes on when you step."),
    h("div.prompt.row", h("input", field), h("button.small", { onclick }, visit.running ? "Stop it" : "Run it")),
  ];
}

/** Moves through the earlier lines, as a shell does. A line that was never run comes last. */
function recall(visit, move) {
  const at = earlier.indexOf(visit.typed);
  if (at < 0) visit.unsent = visit.typed;
  visit.typed = earlier[Math.max(0, (at < 0 ? earlier.length : at) + move)] ?? visit.unsent ?? "";
  show({});
}

async function run({ pod, name, visit }) {
  const line = visit.typed.trim();
  if (!line || visit.running) return;
  const print = (text) => {
    visit.transcript = (visit.transcript + text).slice(-LONGEST_TRANSCRIPT);
    redraw();
  };
  earlier = [...earlier.filter((each) => each !== line), line];
  visit.typed = visit.unsent = "";
  print(`$ ${line}\n`);
  visit.running = exec(pod, name, ["sh", "-c", line], print);
  const { code, problem } = await visit.running.ended;
  visit.running = null;
  if (!visit.transcript.endsWith("\n")) print("\n");
  print(problem ? `${problem}\n` : code ? `(exit code ${code})\n` : "");
}
