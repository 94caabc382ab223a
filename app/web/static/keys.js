// Which key presses are meant for the game.

const DOUBLE_PRESS = 500; // milliseconds, as for a double click

let last = { key: null, time: 0 };

// A list box that has the focus leaves these keys to the game too, and is changed with Up and Down.
export const isGameKey = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]"));

// Whether the key is held, or was pressed a moment ago with no other since. Ask once for each press.
export function isSecondPress({ key, repeat, timeStamp }) {
  if (repeat || (key === last.key && timeStamp - last.time < DOUBLE_PRESS)) return true;
  last = { key, time: timeStamp };
  return false;
}
