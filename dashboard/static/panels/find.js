// Every object of every kind that the cluster has, with a search by kind, name or label.

import { all, cluster } from "../state/cluster.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { once, sortBy } from "../lib/lists.js";
import { nameOf } from "../state/objects.js";
import { comesWithCluster, inChosenNamespace, isBookkeeping } from "../state/ownership.js";
import { inspects, namespaceFilter, someOf } from "./parts.js";
import { show } from "../state/view.js";

const FEW = 8;
let search = "";
// The kinds that the viewer has opened or closed. Any other is open if it has few matches.
const opened = new Map();

export function findView() {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  // "ds agent" asks for a DaemonSet, although "pods" has those two letters too.
  const named = [...cluster.resources.values()].filter((resource) => words.length > 1 && namesOf(resource).includes(words[0]));
  const matches = (object) => inChosenNamespace(object) &&
    (!named.length || named.some(({ collection }) => collection === object.resource.collection)) &&
    words.every((word) => wordsOf(object).includes(word));
  const kinds = sortBy(cluster.resources.values(), ({ kind }) => kind)
    .map((resource) => ({ resource, objects: all(resource.collection).filter(matches) }));
  const isOwn = ({ resource, objects }) => !isBookkeeping(resource) && !objects.every(comesWithCluster);
  const found = kinds.filter(({ objects }) => objects.length);
  const unused = kinds.filter(({ objects }) => !objects.length).map(({ resource }) => resource.kind);
  const section = (title, some) => some.length > 0 &&
    [h("h3", title), h("ul.kinds.bare", { key: title }, some.map((each) => kindView(each, words.length > 0)))];
  const oninput = ({ target }) => {
    search = target.value;
    opened.clear();
    show({});
  };
  const field = { type: "text", value: search, oninput, placeholder: "Kind, name or label", "aria-label": "Search", spellcheck: "false", autocapitalize: "off" };
  return [
    h("div.toolbar.row", h("input", field), namespaceFilter()),
    h("div.body.stack.tight",
      !words.length && h("p.small-print", "Choose an object here, or in the picture."),
      section("In use", found.filter(isOwn)),
      section("Built in, or kept by the cluster", found.filter((each) => !isOwn(each))),
      words.length
        ? !found.length && h("p.empty", "No object matches.")
        : h("p.small-print", `Kinds with no object here: ${unused.join(", ")}.`)),
  ];
}

function namesOf({ kind, collection, shortNames }) {
  return [kind.toLowerCase(), collection, ...shortNames];
}

const wordsOf = once(({ resource, metadata }) => {
  const labels = Object.entries(metadata.labels ?? {}).map((label) => label.join("="));
  return [...namesOf(resource), nameOf(metadata), ...labels].join(" ").toLowerCase();
});

function kindView({ resource, objects }, searching) {
  const { collection, kind, custom, group } = resource;
  const open = opened.get(collection) ?? (searching && objects.length <= FEW);
  const onclick = () => {
    opened.set(collection, !open);
    show({});
  };
  const order = (object) => `${comesWithCluster(object)} ${nameOf(object.metadata)}`;
  const row = (object) => h("li", { key: object.metadata.uid },
    h("button.plain.link", { ...inspects(object), "aria-label": `${kind} ${nameOf(object.metadata)}` }, nameOf(object.metadata)));
  return h("li", { key: collection },
    h("button.plain.group", { "aria-expanded": open, onclick },
      icon("forward"), kind, custom && h("span.small-print", group), h("span.muted.push", objects.length)),
    open && h("ul.found.bare", someOf(`find ${collection}`, sortBy(objects, order), row)));
}
