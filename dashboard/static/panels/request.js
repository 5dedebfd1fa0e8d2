// In the inspector of a Service or an Ingress: send one request and read each hop, or start traffic.

import { order } from "../state/actions.js";
import { bootChanges } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { status, withCode } from "./parts.js";
import { urlOf } from "../state/traffic.js";
import { show, view } from "../state/view.js";

// By the UID of the Service or Ingress.
const typedUrls = new Map();
let last = {};
let sent = 0;

// After a rewind or a restart, that request may never have been sent.
bootChanges.addEventListener("boot", () => {
  last = {};
  show({});
});

export function requestView(object) {
  const { uid, namespace } = object.metadata;
  const url = typedUrls.get(uid) ?? urlOf(object);
  const disabled = view.readOnly;
  const oninput = ({ target }) => typedUrls.set(uid, target.value);
  const asked = () => ({ url: (typedUrls.get(uid) ?? url).trim(), namespace });
  const sendOne = async () => {
    const number = ++sent;
    const reply = await order("request", asked());
    if (number < sent) return; // Only the newest request's hops are shown.
    last = reply ? { uid, ...reply } : {};
    show({});
    document.querySelector(".request .note")?.scrollIntoView({ block: "nearest" });
  };
  const onkeydown = ({ key }) => {
    if (key === "Enter") sendOne();
  };
  return h("div.request.stack.tight",
    h("input", { type: "text", "aria-label": "URL", value: url, disabled, oninput, onkeydown, spellcheck: "false", autocapitalize: "off" }),
    h("div.row",
      h("button.small", { disabled, onclick: sendOne }, "Send one request"),
      h("button.small", { disabled, onclick: () => order("traffic", asked()) }, "Start traffic")),
    last.uid === uid && hopsView(last));
}

function hopsView({ tick, request: { from, hops, failure, reply } }) {
  const failed = failure || reply?.status >= 400;
  const { fix } = hops.at(-1);
  const outcome = reply ? `Answered with ${reply.status}` : failure ? `Failed: ${failure}` : "Connected";
  return [
    h("p.small-print", `At ${tick} s, from ${from}:`),
    h("ol.hops.bare", { "aria-label": "Hops" },
      hops.map((hop) => h("li", status(hop.failure ? "bad" : "good", hop.name), " ", hop.text))),
    h("p.note", { class: failed ? "bad" : "good" }, h("b", `${outcome}.`), fix && withCode(` To fix it: ${fix}`)),
    reply?.body && h("pre.output.reply", { tabindex: 0 }, bodyText(reply.body)),
  ];
}

/** The server sends each byte of the body as one character. */
function bodyText(body) {
  return new TextDecoder().decode(Uint8Array.from(body.slice(0, 4000), (each) => each.charCodeAt(0)));
}
