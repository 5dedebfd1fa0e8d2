// What has gone wrong in a reconciler, in the words that `miniplane step` uses.

import { count } from "../lib/lists.js";

export function faultText({ loop, key, otherKeys, message, line, advice }) {
  const others = otherKeys ? ` and ${count(otherKeys, "more key")}` : "";
  const who = loop ? `${loop}, reconciling` : "a callback, told of";
  return `${who} ${key}${others}, ${message}${line ? `, at ${line}` : ""}. ${advice ?? ""}`.trim();
}
