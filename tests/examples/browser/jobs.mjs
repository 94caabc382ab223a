// Runs the function that its argument names on the JSON of its input. Arrays of numbers travel as base64.

import { readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { Game, randomDeal } from "../../../examples/browser/game.js";
import { observe, readRules } from "../../../examples/browser/observation.js";

const asText = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength).toString("base64");
const fromBytes = (text) => Float32Array.from(new Int8Array(Buffer.from(text, "base64")));

const jobs = {
  replay: (games) =>
    games.map(({ rules, deal, moves, layouts }) => {
      const game = new Game(readRules(rules), deal);
      const seen = moves.map((action) => {
        const inputs = layouts.map((layout) => observe({ ...game.view(game.table.mover), layout }));
        game.apply(action);
        return asText(Int8Array.from(inputs.flatMap((it) => [...it.observation, ...it.actionMask])));
      });
      return { seen, scores: game.scores(), winners: game.isOver ? [game.winner()] : [] };
    }),

  deals: (ruleSets) => ruleSets.map((rules) => randomDeal(readRules(rules))),

  refusals: (questions) =>
    questions.map((question) => {
      try {
        observe({ ...question, rules: readRules(question.rules) });
        return null;
      } catch (error) {
        return error.message;
      }
    }),

  async probabilities(path, batches) {
    const { Bot } = await import("../../../examples/browser/bot.js");
    const [bot, answers] = [await Bot.load(readFileSync(path)), []];
    for (const batch of batches) answers.push(asText(await bot.probabilities(...batch.map(fromBytes))));
    return answers;
  },
};

console.log(JSON.stringify(await jobs[process.argv[2]](...(await json(process.stdin)))));
