import { cards } from "./cards.js";
import { Editor } from "./editor.js";
import { count, element, listButton } from "./elements.js";
import { Failure, correct } from "./server.js";

const TYPING_PAUSE_MS = 250;
const MOST_SHOWN = 2000;
const STORED = "typomine";

const [area, filename, key, keyLabel, thorough, undo, fixAll, status, retry, allowedList, list] = [
  "text", "filename", "key", "key-label", "thorough", "undo", "fix-all", "status", "retry", "allowed", "findings",
].map((id) => document.getElementById(id));

const allowed = new Set();
let shown = { findings: [], marks: [] };
let pending = new AbortController();
let timer;

// The work is kept in this tab until it closes. The API key is not kept.
function save() {
  const work = { text: area.value, filename: filename.value, thorough: thorough.checked, allowed: [...allowed] };
  try {
    sessionStorage.removeItem(STORED);
    sessionStorage.setItem(STORED, JSON.stringify(work));
  } catch {
    // Storage is full or forbidden, and checking works without it.
  }
}

function restore() {
  try {
    const work = JSON.parse(sessionStorage.getItem(STORED));
    if (!work) return;
    [area.value, filename.value, thorough.checked] = [work.text, work.filename, work.thorough];
    area.setSelectionRange(0, 0);
    for (const entry of work.allowed) allowed.add(entry);
  } catch {
    // Storage is forbidden.
  }
}

function say(message, failure) {
  status.textContent = message;
  status.classList.toggle("error", Boolean(failure));
  area.parentElement.classList.toggle("unchecked", Boolean(failure));
  retry.hidden = !failure?.mayPass;
  if (failure?.needsKey) keyLabel.hidden = false;
}

function highlight(index) {
  for (const old of document.querySelectorAll(".current")) old.classList.remove("current");
  for (const each of [shown.marks[index], list.children[index]]) each?.classList.add("current");
}

function reveal(index) {
  highlight(index);
  editor.reveal(shown.marks[index], shown.findings[index].end);
}

function setAllowed(entry, isAllowed) {
  if (isAllowed) allowed.add(entry);
  else allowed.delete(entry);
  showAllowed();
  recheck();
}

function showAllowed() {
  const chip = (entry) => listButton(`${entry} ×`, { ariaLabel: `Stop allowing ${entry}` }, () => setAllowed(entry, false));
  allowedList.replaceChildren(...allowed.values().map((entry) => element("li", {}, chip(entry))));
}

function show({ corrected, findings: all }) {
  const findings = all.slice(0, MOST_SHOWN);
  shown = { findings, marks: editor.mark(findings) };
  const actions = { reveal, replace: (...change) => editor.replace(...change), allow: (entry) => setAllowed(entry, true) };
  list.replaceChildren(...cards(editor.text, findings, actions));
  list.inert = false;
  fixAll.disabled = corrected === editor.text.toWellFormed();
  fixAll.onclick = ({ detail }) => detail <= 1 && editor.replace(corrected);
  const rest = findings.length < all.length ? `. Those past line ${findings.at(-1).line} are not shown yet.` : "";
  say(!editor.text ? "Nothing to check yet" : all.length ? count(all.length, "finding") + rest : "No findings");
}

async function check(signal) {
  save();
  const request = {
    text: editor.text,
    filename: filename.value.trim() || null,
    allowed_words: [...allowed],
    thorough: thorough.checked,
  };
  try {
    const answer = await correct(request, key.value.trim(), signal);
    if (answer.skipped) throw new Failure(`This file is passed over, because ${answer.skipped}. Clear the file name to check it as prose.`, 422);
    if (!signal.aborted) show(answer);
  } catch (failure) {
    if (!(failure instanceof Failure)) throw failure;
    if (signal.aborted) return;
    list.replaceChildren();
    say(`Not checked. ${failure.message}`, failure);
  }
}

function recheck(typed = false) {
  // What is shown belongs to the old text, so nothing of it may be clicked any more.
  pending.abort();
  clearTimeout(timer);
  shown = { findings: [], marks: editor.mark([]) };
  list.inert = fixAll.disabled = true;
  undo.disabled = !editor.canUndo;
  say("Checking…");
  pending = new AbortController();
  timer = setTimeout(check, typed ? TYPING_PAUSE_MS : 0, pending.signal);
}

restore();
const editor = new Editor(area, document.getElementById("marks"), recheck);
area.addEventListener("click", () => {
  const index = shown.findings.findIndex(({ start, end }) => start <= area.selectionStart && area.selectionEnd <= end);
  highlight(index);
  list.children[index]?.scrollIntoView({ block: "nearest" });
});
for (const input of [filename, key]) input.addEventListener("input", () => recheck(true));
thorough.addEventListener("change", () => recheck());
retry.addEventListener("click", () => recheck());
undo.addEventListener("click", () => editor.undo());
addEventListener("pagehide", save);
showAllowed();
recheck();
