// The page's three screens. The part of the address after # says which one is shown.

import { recall, request } from "./api.js";
import { card, loadDeck } from "./cards.js";
import { byId, setChildren, showProblem } from "./dom.js";
import { Table } from "./play.js";
import { Replay, openRecord } from "./replay.js";
import { SetupForm, startGame } from "./setup.js";

const EMPTIED = "round-title round-task seats-left seats-top seats-right own-seat middle hand sheet log chances judgement";

let leaving = new AbortController();
let screen = null;

const address = () => new URLSearchParams(location.hash.slice(1));

function route(setup) {
  leaving.abort();
  leaving = new AbortController();
  byId("between").close();
  for (const id of EMPTIED.split(" ")) setChildren(byId(id));
  setChildren(byId("status"), "Laying the table…");
  Object.assign(byId("felt").dataset, { step: "", turn: "" });
  const name = ["table", "replay"].find((key) => /^[\w-]+$/.test(address().get(key) ?? "")) ?? "setup";
  document.body.dataset.screen = name;
  Object.assign(byId("resume"), { hidden: !recall("table"), href: `#table=${recall("table")}` });
  screen = null;
  if (name === "table") screen = new Table(address().get("table"), leaving.signal);
  if (name === "replay") screen = new Replay(address(), setup, leaving.signal);
  screen?.refresh();
}

// One such job runs at a time, so a double click opens one table. Its failure is shown.
let busy = false;
const once = (job) => async (event) => {
  event.preventDefault();
  if (busy) return;
  busy = true;
  byId("problem").hidden = true;
  try {
    await job(event);
  } catch (error) {
    showProblem(error.message);
  } finally {
    busy = false;
  }
};

async function start() {
  const [setup] = await Promise.all([request("GET", "setup"), loadDeck()]);
  const form = new SetupForm(setup);
  const table = () => `tables/${address().get("table")}`;
  const openChosenFile = async ({ target }) => {
    if (target.files.length) await openRecord(target.files[0], setup).finally(() => (target.value = ""));
  };
  const watch = async () => openRecord(new Blob([JSON.stringify(await request("GET", `${table()}/record`))]), setup);
  byId("setup-form").addEventListener("submit", once(() => startGame(form.wish())));
  byId("play-again").addEventListener("click", once(async () => startGame(await request("GET", `${table()}/wish`))));
  byId("watch").addEventListener("click", once(watch));
  byId("open-record").addEventListener("click", () => byId("record-file").click());
  byId("record-file").addEventListener("change", once(openChosenFile));
  setChildren(byId("emblem"), ["JC", "QD", "7H", "KS", "AS"].map((name, at) => card(name, "span", { "--turn": at - 2 })));

  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) screen?.redraw(); // a phone's height changes as it scrolls
    width = innerWidth;
  });
  addEventListener("hashchange", () => route(setup));
  route(setup);
}

start().catch((error) => showProblem(error.message, () => location.reload()));
