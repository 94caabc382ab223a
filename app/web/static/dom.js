// Building elements. Strings always become text nodes, so no name or message is ever read as HTML.

const GLANCE = 3; // the signs that are left of a name, however short it is cut

export const byId = (id) => document.getElementById(id);

export function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// `--name` sets a CSS variable and `onname` a listener. False and null leave an attribute or a child out.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (isBlank(value)) continue;
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return setChildren(element, children);
}

export function setChildren(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => !isBlank(child)));
  return element;
}

// As setChildren, but elements that are already there stay, with their listeners. Laying out and painting
// every card anew takes several times as long. `data-key` or `data-card` says which element is which.
export const update = (element, ...children) => bringInLine(element, html("div", {}, children));

function bringInLine(shown, wanted) {
  const keyOf = (node) => node.dataset?.key ?? node.dataset?.card;
  const fresh = [...wanted.childNodes];
  const keys = new Set(fresh.map(keyOf));
  for (const node of [...shown.childNodes]) if (!keys.has(keyOf(node))) node.remove();
  fresh.forEach((node, at) => {
    const old = shown.childNodes[at] ?? null;
    if (old?.nodeName !== node.nodeName || keyOf(old) !== keyOf(node)) return void shown.insertBefore(node, old);
    if (old.isEqualNode(node)) return;
    if (old instanceof Text) return void (old.data = node.data);
    for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of node.attributes) {
      if (old.getAttribute(name) === value) continue;
      if (name === "style") old.style.cssText = value; // the page's policy forbids setting the attribute
      else old.setAttribute(name, value);
    }
    bringInLine(old, node);
  });
  while (shown.childNodes.length > fresh.length) shown.lastChild.remove();
}

const isBlank = (value) => value === false || value === null || value === undefined;

// A seat's name. Where it has to be cut short, the signs stay by which it differs from the other seats' names.
export function nameTag(name, seats, className = "") {
  const signs = [...name];
  const firstDifference = ({ name: other }) => signs.findIndex((sign, at) => sign !== [...other][at]);
  const telling = [...new Set(seats.map(firstDifference))].filter((at) => at >= GLANCE).sort((one, other) => one - other);
  const part = (start, end) => start < end && html("span", { class: end - start > GLANCE && "cut" }, signs.slice(start, end).join(""));
  const parts = telling.map((at, place) => [part((telling[place - 1] ?? -1) + 1, at), part(at, at + 1)]);
  const rest = part((telling.at(-1) ?? -1) + 1, signs.length);
  return html("span", { class: `named ${className}`, title: name }, html("bdi", {}, parts, rest));
}

export const range = (length) => Array.from({ length }, (_, index) => index);

export const classes = (...names) => names.filter(Boolean).join(" ");

export const number = (value, digits = 0) =>
  Number(value.toFixed(digits)).toFixed(digits).replace("-", "\u2212");

export const signed = (value, digits = 0) => number(value, digits).replace(/^(?=\d.*[1-9]|[1-9])/, "+");

export const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${Math.abs(count) === 1 ? noun : plural}`;
