// A bot as a program: fantan match "cmd:node examples/bot.js" random
// Answers go to standard output, so print anything else with console.error.

const readline = require("node:readline");

const RANKS = "A23456789TJQK";

// Play the card farthest from the seven, and pass only when we must.
function choose(view) {
  const distance = (action) => (action === "pass" ? -1 : Math.abs(RANKS.indexOf(action[0]) - 6));
  return view.legal_actions.reduce((best, action) => (distance(action) > distance(best) ? action : best));
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "hello") {
    console.log(JSON.stringify({ protocol: 1 }));
  } else if (message.type === "act") {
    console.log(JSON.stringify({ id: message.id, action: choose(message.view) }));
  }
});
