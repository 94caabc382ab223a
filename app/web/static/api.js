// Requests to the server, and what the browser remembers between visits.

export class Refusal extends Error {
  constructor(status, message, { keys, stand_in } = {}) {
    super(message);
    this.status = status;
    this.keys = keys; // those that lead to a wrong house rule
    this.standIn = stand_in; // the agent that can move for a bot that failed
    this.mayPass = status === 0 || status === BUSY || status >= 500; // so another try is worth it
  }
}

export const GONE = 404;
export const STALE = 409;
const BUSY = 429;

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
    throw new Refusal(reply.status, answer?.error ?? `The server failed with status ${reply.status}.`, answer ?? {});
  }
  return answer;
}

// Shows another screen, and waits until it is there.
export function goTo(address) {
  location.hash = address;
  return new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
}

// When the tab closes or shows something else, the server may give this table's or replay's place away.
// Until it needs the place, Back and a reload still find it.
export function leaveWith(left, path) {
  const leave = () => navigator.sendBeacon(`api/${path}/leave`);
  addEventListener("pagehide", leave, { signal: left });
  left.addEventListener("abort", leave);
}

// Storage can be switched off, and the page then merely forgets.
const memory = (storage) => ({
  recall(name) {
    try {
      return window[storage].getItem(`fantan.${name}`);
    } catch {
      return null;
    }
  },
  remember(name, value) {
    try {
      if (value === null) window[storage].removeItem(`fantan.${name}`);
      else window[storage].setItem(`fantan.${name}`, value);
    } catch {
      // forgotten
    }
  },
});

export const { recall, remember } = memory("localStorage");
export const thisTab = memory("sessionStorage");
