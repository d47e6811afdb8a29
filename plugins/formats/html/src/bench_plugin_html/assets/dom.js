// Building elements. Strings only ever become text nodes.

const byId = (id) => document.getElementById(id);
const counted = (number) => number.toLocaleString("en-GB");

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child || child === ""));
  return made;
}

function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.type = "button";
  if (onClick) made.addEventListener("click", onClick);
  return made;
}

/** Fill a select from [value, label] pairs, keeping its choice if that is still offered. */
function setOptions(select, options, { needed }) {
  const chosen = select.value;
  select.replaceChildren();
  for (const [value, label] of options) select.add(new Option(label, value));
  if (options.some(([value]) => String(value) === chosen)) select.value = chosen;
  select.hidden = !needed;
}

const MOST_MARKS = 200;

/** Return the text as nodes, with what the pattern finds marked. */
function highlighted(text, pattern) {
  const nodes = [];
  let at = 0;
  for (const found of pattern ? text.matchAll(pattern) : []) {
    nodes.push(text.slice(at, found.index), element("mark", "", found[0]));
    at = found.index + found[0].length;
    if (nodes.length >= 2 * MOST_MARKS) break;
  }
  return [...nodes, text.slice(at)].filter(Boolean);
}
