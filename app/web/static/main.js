// The page's three screens. The part of the address after # says which one is shown.

import { goTo, recall, request } from "./api.js";
import { card, loadDeck } from "./cards.js";
import { byId, setChildren } from "./dom.js";
import { Table } from "./play.js";
import { clearProblem, showProblem } from "./problem.js";
import { Replay, openRecord, replayOfTable } from "./replay.js";
import { SetupForm, startGame } from "./setup.js";

const EMPTIED = "round-title round-task facts notes unfinished seats-left seats-top seats-right own-seat middle hand sheet log chances judgement move-cost worst marks";

let leaving = new AbortController();
let screen = null;

const address = () => new URLSearchParams(location.hash.slice(1));

function route() {
  leaving.abort();
  leaving = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  document.activeElement?.blur(); // or a second Enter would reach a control of the last screen
  clearProblem();
  scrollTo(0, 0);
  for (const id of EMPTIED.split(" ")) setChildren(byId(id));
  setChildren(byId("status"), "Laying the table…");
  Object.assign(byId("felt").dataset, { step: "", turn: "" });
  const name = ["table", "replay"].find((key) => /^[\w-]+$/.test(address().get(key) ?? "")) ?? "setup";
  document.body.dataset.screen = name;
  Object.assign(byId("resume"), { hidden: !recall("table"), href: `#table=${recall("table")}` });
  screen = null;
  if (name === "table") screen = new Table(address().get("table"), leaving.signal);
  if (name === "replay") screen = new Replay(address(), leaving.signal);
  screen?.refresh();
}

// The second half of a double click must not land on what took the first one's place, nor make a second move.
let clicked = null;
function dropSecondClick(event) {
  const control = event.target.closest("a, button, summary");
  if (event.detail < 2) clicked = control;
  else if (control && (control !== clicked || control.closest("#felt"))) {
    event.preventDefault();
    event.stopPropagation();
  }
}

// One such job runs at a time, until its screen is there, so a second press opens nothing. Its failure is shown.
let busy = false;
async function attempt(job) {
  if (busy) return;
  busy = true;
  clearProblem();
  try {
    await job();
  } catch (error) {
    showProblem(error.message, error.mayPass ? () => attempt(job) : null);
  } finally {
    busy = false;
  }
}

async function start() {
  const [setup] = await Promise.all([request("GET", "setup"), loadDeck()]);
  const form = new SetupForm(setup);
  const table = () => `tables/${address().get("table")}`;
  const deal = (event) => {
    event.preventDefault();
    attempt(() => form.deal());
  };
  const openChosenFile = ({ target }) => {
    const [file] = target.files;
    target.value = ""; // or the same file could not be chosen again
    if (file) attempt(() => openRecord(file, setup));
  };
  const playAgain = async () => startGame(await request("GET", `${table()}/wish`));
  const watch = async () => goTo(`replay=${await replayOfTable(address().get("table"))}`);
  document.addEventListener("click", dropSecondClick, true);
  byId("setup-form").addEventListener("submit", deal);
  byId("play-again").addEventListener("click", () => attempt(playAgain));
  byId("watch").addEventListener("click", () => attempt(watch));
  byId("open-rules").addEventListener("click", () => byId("rules").showModal());
  byId("open-record").addEventListener("click", () => byId("record-file").click());
  byId("record-file").addEventListener("change", openChosenFile);
  setChildren(byId("emblem"), ["JC", "QD", "7H", "KS", "AS"].map((name, at) => card(name, "span", { "--turn": at - 2 })));

  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) screen?.redraw(); // a phone's height changes as it scrolls
    width = innerWidth;
  });
  history.scrollRestoration = "manual";
  addEventListener("hashchange", route);
  route();
}

start().catch((error) => showProblem(error.message, () => location.reload()));
