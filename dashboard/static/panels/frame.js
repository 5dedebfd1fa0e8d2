// What surrounds the panels: the header's buttons, tabs and notices.

import { classButton } from "./class.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { remember } from "../lib/memory.js";
import { iconButton, resizeButton, tabs } from "./parts.js";
import { notify, show, view } from "../state/view.js";

export function toolsView() {
  const labs = { onclick: toggleLabs, "aria-expanded": view.labs, class: view.labs && "primary" };
  return [
    !view.readOnly && [classButton({ offered: view.labs }), h("button", { key: "labs", ...labs }, icon("labs"), "Labs")],
    iconButton("theme", "Switch between light and dark", { onclick: toggleTheme }),
  ];
}

let labsMounted = false;

async function toggleLabs() {
  show({ labs: !view.labs });
  if (labsMounted) return;
  labsMounted = true;
  try {
    const { mountLabs } = await import("./labs.js");
    await mountLabs(document.getElementById("labs"));
  } catch (error) {
    labsMounted = false;
    notify(`The labs did not load: ${error.message}`, "bad");
  }
}

function toggleTheme() {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (view.theme || preferred) === "dark" ? "light" : "dark";
  remember("theme", theme === preferred ? "" : theme);
  show({ theme });
}

/** The inspector's tab comes when there is something in it. */
export function tabsView() {
  const names = ["Manifest", "Find", ...(view.selected ? ["Inspector"] : [])];
  return [
    h("div.tabs", { role: "tablist" }, tabs(names, view.tab, (tab) => show({ tab }))),
    resizeButton("desk", view.tab),
  ];
}

export function noticeView() {
  if (!view.notice) return null;
  const dismiss = iconButton("close", "Dismiss", { onclick: () => show({ notice: null }) });
  return h("div.note.row", { class: view.notice.tone }, h("span", view.notice.text), dismiss);
}
