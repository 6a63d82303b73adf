// A text area with marks under its words, and an undo history.
//
// The history is our own. The browser's takes in a script's change only through `execCommand`, which needs minutes
// for a long text, and whose undoing leaves all of the text selected.

import { element } from "./elements.js";

const MOST_UNDONE = 100;
const TYPING_RUN_MS = 1000;

export class Editor {
  #area;
  #marks;
  #onChange;
  #text;
  #undone = [];
  #redone = [];
  #run = {}; // keys of one kind, typed without a pause, are undone together
  #selected = 0; // how much the latest key replaced

  constructor(area, marks, onChange) {
    this.#area = area;
    this.#marks = marks;
    this.#onChange = onChange;
    this.#text = area.value;
    area.addEventListener("scroll", () => this.#alignMarks());
    area.addEventListener("input", ({ inputType, timeStamp }) => {
      const isKey = /^(insertText|insertCompositionText|deleteContent)/.test(inputType) && this.#selected < 2;
      const goesOn = isKey && inputType === this.#run.inputType && timeStamp - this.#run.timeStamp < TYPING_RUN_MS;
      if (!goesOn) this.#remember();
      this.#run = { inputType, timeStamp };
      this.#changed(true);
    });
    area.addEventListener("beforeinput", (event) => {
      this.#selected = area.selectionEnd - area.selectionStart;
      if (!event.inputType.startsWith("history")) return;
      event.preventDefault();
      this.undo(event.inputType === "historyRedo");
    });
    document.addEventListener("keydown", (event) => {
      const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
      const isRedo = (key === "z" && event.shiftKey) || (key === "y" && event.ctrlKey);
      if (!(key === "z" || isRedo) || event.target.matches("input:not([type=checkbox])")) return;
      event.preventDefault();
      this.undo(isRedo);
    });
  }

  get text() {
    return this.#text;
  }

  get canUndo() {
    return this.#undone.length > 0;
  }

  replace(text, caret = this.#area.selectionEnd) {
    this.#remember();
    this.#set(text, caret);
  }

  undo(redo = false) {
    const [from, to] = redo ? [this.#redone, this.#undone] : [this.#undone, this.#redone];
    if (!from.length) return;
    to.push(this.#text);
    const text = from.pop();
    this.#set(text, endOfChange(this.#text, text));
  }

  // Draws findings, which are in order and do not overlap, and gives their marks.
  mark(findings) {
    const drawn = new DocumentFragment();
    let done = 0;
    const marks = findings.map(({ word, start, end, kind, percent, prose }) => {
      const mark = element("mark", { className: prose ? "" : "risky" }, word);
      Object.assign(mark.dataset, { kind, confidence: percent });
      drawn.append(this.#text.slice(done, start), mark);
      done = end;
      return mark;
    });
    // Only the rest of its line bears on where the last word wraps.
    if (done) drawn.append(this.#text.slice(done).split("\n", 1)[0]);
    this.#marks.replaceChildren(drawn);
    return marks;
  }

  reveal(mark, caret) {
    this.#area.setSelectionRange(caret, caret);
    this.#area.scrollTop = mark.offsetTop - this.#area.clientHeight / 2;
    this.#alignMarks();
  }

  #remember() {
    this.#undone = [...this.#undone.slice(1 - MOST_UNDONE), this.#text];
    this.#redone = [];
  }

  #set(text, caret) {
    const area = this.#area;
    const { scrollTop } = area;
    area.value = text;
    area.setSelectionRange(caret, caret);
    if (matchMedia("(pointer: fine)").matches) area.focus({ preventScroll: true }); // a phone would open its keyboard
    area.scrollTop = scrollTop;
    this.#run = {};
    this.#changed(false);
  }

  #changed(typed) {
    this.#text = this.#area.value;
    this.#onChange(typed);
  }

  #alignMarks() {
    this.#marks.style.translate = `0 ${-this.#area.scrollTop}px`;
  }
}

// Where, in the new text, the last difference from the old one ends.
function endOfChange(old, text) {
  const shorter = Math.min(old.length, text.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && old[head] === text[head]) head++;
  while (tail < shorter - head && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return text.length - tail;
}
