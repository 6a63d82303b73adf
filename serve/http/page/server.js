// Asking the server, and saying in plain words why it gave no result.

import settings from "./settings.json" with { type: "json" };

const PATIENCE_SECONDS = 60;

export class Failure extends Error {
  constructor(message, status) {
    super(message);
    this.needsKey = status === 401;
    this.mayPass = ![401, 413, 422].includes(status);
  }
}

export async function correct(request, key, signal) {
  const body = new Blob([JSON.stringify({ ...request, text: request.text.toWellFormed(), details: true })]);
  if (body.size > settings.bodyBytes) {
    const times = Math.ceil(body.size / settings.bodyBytes);
    const limit = `${Math.floor(settings.bodyBytes / 1000).toLocaleString("en")} kB`;
    throw new Failure(`The text is too long: this server takes ${limit}. Check it in ${times} parts.`, 413);
  }
  if (!/^[ -~]*$/.test(key)) throw new Failure("That is not this server's API key.", 401);
  let response;
  let reply;
  try {
    response = await fetch("v1/correct", {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
      body,
      signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_SECONDS * 1000)]),
    });
    reply = await response.text();
  } catch ({ name }) {
    const slow = name === "TimeoutError";
    throw new Failure(slow ? `The server gave no answer in ${PATIENCE_SECONDS} s.` : "The server cannot be reached.");
  }
  const answer = parsed(reply);
  if (response.ok && answer?.findings) return { ...answer, findings: withRanges(request.text, answer.findings) };
  throw new Failure(cause(response, answer, key), response.status);
}

// A proxy on the way may answer with a page of its own.
function parsed(reply) {
  try {
    return JSON.parse(reply);
  } catch {
    return null;
  }
}

function cause({ ok, status }, answer, key) {
  if (status === 401) return key ? "That is not this server's API key." : "Enter this server's API key.";
  if (status === 429) return "The server is busy.";
  if (typeof answer?.detail === "string") return answer.detail;
  if (status === 413) return "The text is too long for this server. Check it in parts.";
  return ok ? "The server's answer could not be read." : `The server failed with error ${status}.`;
}

// The server counts Unicode characters, and JavaScript counts UTF-16 code units.
function withRanges(text, findings) {
  let offset = 0;
  let start = 0;
  return findings.toSorted((a, b) => a.offset - b.offset).map((finding) => {
    for (; offset < finding.offset; offset++) start += text.codePointAt(start) > 0xffff ? 2 : 1;
    const percent = `${Math.floor(Math.round(finding.confidence * 10_000) / 100)}%`;
    return { ...finding, start, end: start + finding.word.length, percent };
  });
}
