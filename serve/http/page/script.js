// Submitted text reaches the page only through text nodes and attributes, never as HTML.

const TYPING_PAUSE_MS = 250;
const MOST_SHOWN = 500;
const KINDS = {
  nonword: "misspelling",
  realword: "wrong word",
  missing: "missing word",
  extra: "extra word",
  spacing: "spacing",
  repeat: "repeated word",
};

const [text, filename, key, keyLabel, fixAll, underlines, status, list] = [
  "text", "filename", "key", "key-label", "fix-all", "underlines", "status", "findings",
].map((id) => document.getElementById(id));

const allowedWords = [];
let pending = new AbortController();
let timer;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function say(message, isError = false) {
  status.textContent = message;
  status.classList.toggle("error", isError);
}

// Editing through the browser's own command keeps the change in its undo history.
function replace(start, end, replacement) {
  text.focus({ preventScroll: true });
  text.setSelectionRange(start, end);
  document.execCommand("insertText", false, replacement);
  recheck(0);
}

// The server counts Unicode characters, and JavaScript counts UTF-16 code units.
function withRanges(findings) {
  const characters = Array.from(text.value);
  let offset = 0;
  let start = 0;
  return findings.toSorted((a, b) => a.offset - b.offset).map((finding) => {
    for (; offset < finding.offset; offset++) start += characters[offset].length;
    return { ...finding, start, end: start + finding.word.length, percent: `${Math.floor(finding.confidence * 100)}%` };
  });
}

function underline(findings) {
  underlines.replaceChildren();
  let done = 0;
  for (const { word, start, end, kind, percent, suggestions } of findings) {
    if (start < done) continue;
    const mark = element("mark", { onclick: () => replace(start, end, suggestions[0]) }, word);
    Object.assign(mark.dataset, { kind, confidence: percent, suggestion: suggestions[0] });
    underlines.append(text.value.slice(done, start), mark);
    done = end;
  }
  underlines.append(text.value.slice(done));
}

function card({ word, start, end, line, kind, span, percent, suggestions }) {
  const allow = () => {
    allowedWords.push(word);
    recheck(0);
  };
  const item = element(
    "li",
    {},
    element("small", {}, `Line ${line} · ${KINDS[kind]} in ${span} · ${percent}`),
    element("del", {}, word),
    ...suggestions.slice(0, 3).map((right) => element("button", { onclick: () => replace(start, end, right) }, right)),
    element("button", { className: "allow", onclick: allow }, "Allow"),
  );
  item.dataset.kind = kind;
  return item;
}

function show({ corrected, findings }) {
  const shown = withRanges(findings).slice(0, MOST_SHOWN);
  underline(shown);
  list.replaceChildren(...shown.map(card));
  list.inert = false;
  fixAll.disabled = corrected === text.value;
  fixAll.onclick = () => replace(0, text.value.length, corrected);
  const count = `${findings.length || "No"} finding${findings.length === 1 ? "" : "s"}`;
  say(shown.length < findings.length ? `${count}, the first ${shown.length} shown` : count);
}

async function check(signal) {
  const response = await fetch("v1/correct", {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(key.value && { Authorization: `Bearer ${key.value}` }) },
    body: JSON.stringify({
      text: text.value.toWellFormed(),
      filename: filename.value.trim() || null,
      allowed_words: allowedWords,
    }),
    signal,
  });
  if (response.status === 401) {
    keyLabel.hidden = false;
    throw new Error("Enter this server's API key.");
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function recheck(delay) {
  // What is shown belongs to the old text, so nothing of it may be clicked any more.
  pending.abort();
  clearTimeout(timer);
  underline([]);
  list.inert = fixAll.disabled = true;
  const { signal } = (pending = new AbortController());
  timer = setTimeout(async () => {
    try {
      show(await check(signal));
    } catch (error) {
      if (signal.aborted) return;
      list.replaceChildren();
      say(`Not checked. ${error.message}`, true);
    }
  }, delay);
}

for (const input of [text, filename, key]) input.addEventListener("input", () => recheck(TYPING_PAUSE_MS));
recheck(0);
