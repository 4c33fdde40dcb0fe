// Everything goes into the page as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, content = "", properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...[content].flat());
  return made;
}

export const button = (content, onclick, properties = {}) =>
  element("button", content, { type: "button", onclick, ...properties });

// These two leave alone what is already right, which spares a layout at every frame.
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

export function set(target, property, value) {
  if (target[property] !== value) target[property] = value;
}

export const theme = (name) => getComputedStyle(document.body).getPropertyValue(name).trim();
export const darkness = matchMedia("(prefers-color-scheme: dark)");
