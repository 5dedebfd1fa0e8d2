// Small helpers for lists.

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function sortBy(items, keyOf) {
  const keyed = Array.from(items, (item) => [keyOf(item), item]);
  return keyed.sort(([a], [b]) => (a > b) - (a < b)).map(([, item]) => item);
}

export function sum(items, amountOf) {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

export function count(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}
