// Keeps the keyboard's place when the element that has the focus is moved, hidden or removed.

/** Calls `change`. If that takes the focused element away, the focus goes to what was around it. */
export function keepingFocus(change) {
  const focused = document.activeElement;
  const around = [];
  for (let each = focused; each && each !== document.body; each = each.parentElement) around.push(each);
  change();
  if (![focused, document.body].includes(document.activeElement)) return;
  const heir = around.find((each) => each.checkVisibility() && !each.disabled);
  if (!heir || heir === document.activeElement) return;
  // A neighbouring button would be a bad heir, because a second Enter would press it.
  if (heir.tabIndex < 0) heir.tabIndex = -1;
  heir.focus({ preventScroll: true });
}
