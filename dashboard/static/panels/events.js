// The cluster's Events, newest first, each with a plain sentence.

import { all } from "../state/cluster.js";
import { h } from "../lib/dom.js";
import { explain } from "../text/explanations.js";
import { once, sortBy } from "../lib/lists.js";
import { briefly, isCustom, nameOf, tickOf } from "../state/objects.js";
import { inChosenNamespace } from "../state/ownership.js";
import { emptyHeading, heading, someOf, status, swapTo } from "./parts.js";

export function eventsView() {
  const events = newestFirst(all("events").filter(({ involvedObject = {} }) => inChosenNamespace({ metadata: involvedObject })));
  if (!events.length) {
    return [emptyHeading("events", "Events", swapTo("components")), h("p.empty", "Components leave a note here when they act.")];
  }
  return [
    heading("events", "Events", swapTo("components")),
    h("div.body", { tabindex: 0 }, h("ol.bare", someOf("events", events, eventView))),
  ];
}

/** Within one second, the order in which they were written. */
export function newestFirst(events) {
  return sortBy(events, timeOf).reverse();
}

/** For an object whose status does not say what it waits for. An Event can be old, so its time is given. */
export function latestView(events) {
  const event = newestFirst(events)[0];
  return event && h("p.latest.note.warn", `At ${tickOf(timeOf(event))} s: ${event.message}`);
}

function timeOf({ lastTimestamp, metadata }) {
  return lastTimestamp ?? metadata.creationTimestamp;
}

export const eventView = once((event) => {
  const { metadata, involvedObject = {}, reason, message, type, count } = event;
  const about = `${involvedObject.kind} ${nameOf(involvedObject)}`;
  // An operator can use a reason such as Created with a meaning of its own.
  const sentence = isCustom(involvedObject) ? undefined : explain(event);
  const when = `${tickOf(timeOf(event))} s`;
  return h("li.event", { key: metadata.uid },
    h("p",
      h("span.when.small-print", count > 1 ? `${count}× · ${when}` : when),
      type === "Warning" ? status("bad", reason) : h("b", reason), " ",
      h("span.about.small-print", briefly(involvedObject))),
    h("p", sentence ?? message),
    h("p.original.small-print", h("span.about", about, sentence && ": "), sentence && message));
});
