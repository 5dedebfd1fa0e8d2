// In the inspector: an object's labels, the objects that it owns, names or selects, and those that point at it.

import { h } from "../lib/dom.js";
import { oldestFirst } from "../state/objects.js";
import { dependentsOf, withUid } from "../state/ownership.js";
import { chip, someOf, status } from "./parts.js";
import { podsSelectedBy, referencesOf, selectorsOf, targetOf, usersOf } from "../state/references.js";

export function linksView(object) {
  const { uid, labels = {}, ownerReferences = [] } = object.metadata;
  const selected = podsSelectedBy(object);
  const chips = (title, objects) => [title, objects.length > 0 && someOf(`${uid} ${title}`, oldestFirst(objects), chip)];
  const links = (title, references, find) => [title, references.length > 0 && references.map((each) => linkTo(each, find(each)))];
  const isPod = object.resource.collection === "pods";
  const pairs = Object.entries(labels).map((pair) => pair.join("=")).sort();
  const rows = [
    ["Labels", pairs.length ? pairs.map((pair) => h("li.label", { key: pair }, h("code", pair))) : isPod && h("li", "none")],
    links("Owned by", ownerReferences, withUid),
    links("Uses", referencesOf(object), targetOf),
    selected?.length === 0 ? ["Selects", h("li", status("warn", "no Pod"))] : chips("Selects", selected ?? []),
    chips("Selected by", isPod ? selectorsOf(object) : []),
    chips("Used by", usersOf(object)),
    chips("Owns", dependentsOf(object)),
  ].filter(([, items]) => items);
  return rows.length > 0 && h("dl.links.facts", { key: "links" },
    rows.map(([title, items]) => [h("dt", title), h("dd", h("ul.chips.bare", { "aria-label": title }, items))]));
}

function linkTo({ kind, name, optional }, target) {
  if (target) return chip(target);
  return h("li", { key: `${kind} ${name}` },
    h("span.chip.missing", { class: optional ? "quiet" : "bad" },
      h("span.kind", kind), " ", name, " ", status(optional ? "quiet" : "bad", optional ? "missing, but optional" : "missing")));
}
