// The games and presets that the form offers.

import { html } from "./dom.js";
import { option } from "./fields.js";

// Each has the `players` and `options` of its `game`, and the `rules` with which it starts.
export function catalogue({ games, tricks, presets }) {
  const own = { ...tricks, title: "Tricks, with your own points" };
  const plain = [...games, own].map((game) => ({ rules: {}, ...game, game: game.name }));
  return [...plain, ...presets.map((preset) => ({ ...plain.find(({ name }) => name === preset.game), ...preset }))];
}

export function gameOptions(games, chosen) {
  const among = (label, arePresets) => {
    const members = games.filter(({ name, game }) => (name !== game) === arePresets);
    return html("optgroup", { label }, members.map(({ name, title }) => option(name, title, chosen)));
  };
  return [among("Games", false), among("Presets", true)];
}
