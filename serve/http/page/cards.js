// The list of findings: what each one says, and what its buttons would do to the text.

import settings from "./settings.json" with { type: "json" };
import { count, element, listButton } from "./elements.js";

const NAME = /[\p{L}\p{N}_]+/gu;
const LONGEST_NAME = 120;

// `actions` has `replace(text, caret)`, `allow(entry)` and `reveal(index)`.
export function cards(text, findings, actions) {
  const hasNames = findings.some(({ span }) => span === "code");
  const names = Map.groupBy(hasNames ? text.matchAll(NAME) : [], ([name]) => name);
  const dismissed = Map.groupBy(findings, ({ allowance }) => allowance);

  return findings.map((finding, index) => {
    const { word, line, kind, span, percent, prose, allowance, suggestions } = finding;
    const places = span === "code" ? placesOfName(text, finding, names) : [finding.start];
    const accept = (right) => actions.replace(...replaced(text, finding, places, right));
    const item = element(
      "li",
      { className: prose ? "" : "risky", onclick: () => actions.reveal(index) },
      element("button", { className: "place" }, `Line ${line} · ${settings.kinds[kind]} in ${settings.spans[span]} · ${percent}`),
      element("del", {}, word),
      ...suggestions.slice(0, 3).map((right) => listButton(right || "remove", { className: "suggestion" }, () => accept(right))),
      listButton(allowLabel(finding, dismissed.get(allowance).length), { className: "allow" }, () => actions.allow(allowance)),
    );
    if (!prose) item.append(element("small", { className: "warning" }, `⚠ ${warning(span, places.length)}`));
    item.dataset.kind = kind;
    return item;
  });
}

function allowLabel({ word, allowance }, findings) {
  return `Allow${allowance === word ? "" : ` “${allowance}”`}${findings > 1 ? ` (${findings})` : ""}`;
}

function warning(span, places) {
  if (span === "code") return `Can break the program: renames ${count(places, "place")} here, and none in other files.`;
  if (span === "string") return "Can break the program: code may depend on this string.";
  return "Not plain prose: a program or a link may depend on it.";
}

// Where the word stands in every use of the name that it is part of, so that a function is renamed with its calls.
function placesOfName(text, { start, end }, names) {
  const from = Math.max(0, start - LONGEST_NAME);
  const around = text.slice(from, end + LONGEST_NAME).matchAll(NAME);
  const name = around.find(({ 0: found, index }) => from + index <= start && end <= from + index + found.length);
  return names.get(name?.[0])?.map(({ index }) => index + start - from - name.index) ?? [start];
}

// The new text, and the place for the caret in it.
function replaced(text, { word, start }, places, right) {
  const kept = [-word.length, ...places].map((place, number) => text.slice(place + word.length, places[number]));
  return [kept.join(right), start + places.indexOf(start) * (right.length - word.length) + right.length];
}
