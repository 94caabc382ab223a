// Requests to the server, and what the browser remembers between visits.

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const GONE = 404;
export const STALE = 409;

export async function request(method, path, body) {
  const isJson = body !== undefined && !(body instanceof Blob);
  let reply;
  try {
    reply = await fetch(`api/${path}`, {
      method,
      body: isJson ? JSON.stringify(body) : body,
      headers: isJson ? { "Content-Type": "application/json" } : {},
    });
  } catch {
    throw new Refusal(0, "The server does not answer. Is fantan serve still running?");
  }
  const answer = await reply.json().catch(() => null);
  if (!reply.ok || answer === null) {
    throw new Refusal(reply.status, answer?.error ?? `The server failed with status ${reply.status}.`);
  }
  return answer;
}

// A tab holds one table and one replay, and frees the one that it had before; other tabs keep theirs.
// If this fails, the place is freed later for being idle.
export function hold(shelf, id) {
  try {
    const before = sessionStorage.getItem(`fantan.${shelf}`);
    sessionStorage.setItem(`fantan.${shelf}`, id);
    if (before) request("DELETE", `${shelf}/${before}`).catch(() => {});
  } catch {
    // see recall
  }
}

// Storage can be switched off, and the page then merely forgets.
export function recall(name) {
  try {
    return localStorage.getItem(`fantan.${name}`);
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    if (value === null) localStorage.removeItem(`fantan.${name}`);
    else localStorage.setItem(`fantan.${name}`, value);
  } catch {
    // see recall
  }
}
