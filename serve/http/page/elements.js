// Submitted text reaches the page only through text nodes and attributes, never as HTML.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The list is redrawn between the two clicks of a double click, so the second would land on another finding.
export function listButton(label, properties, act) {
  const onclick = (event) => {
    event.stopPropagation();
    if (event.detail <= 1) act();
  };
  return element("button", { ...properties, onclick }, label);
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
