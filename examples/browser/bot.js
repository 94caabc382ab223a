// An exported bot: its file's metadata, and its move. This runs in a browser and in Node.

import * as ort from "onnxruntime-web";
import { checkLayout, observe, readRules } from "./observation.js";

ort.env.wasm.numThreads = 1; // the network is small, and threads need special headers from the web server

export class Bot {
  /** From the bytes of a file that `fantan export-model` wrote. */
  static async load(bytes) {
    const session = await ort.InferenceSession.create(bytes);
    const metadata = readMetadata(bytes);
    if (!metadata.layout) throw new Error("it was not written by fantan export-model");
    if (metadata.format !== "1") throw new Error(`its format ${metadata.format} is not covered, only 1`);
    checkLayout(metadata.layout, readRules({ game: "fan_tan" }));
    return new Bot(session, metadata.layout, JSON.parse(metadata.trained_for));
  }

  constructor(session, layout, trainedFor) {
    this.session = session;
    this.layout = layout;
    this.trainedFor = trainedFor;
  }

  /** The rules that it was trained for, of those that are covered. If none is, the error says why. */
  variants() {
    const rounds = this.trainedFor.flatMap(roundsOf);
    const [variants, refusals] = [[], []];
    for (const round of rounds.length ? rounds : [{ game: "fan_tan" }]) {
      try {
        const rules = readRules(round);
        checkLayout(this.layout, rules);
        variants.push(rules);
      } catch (refusal) {
        refusals.push(refusal);
      }
    }
    if (!variants.length) throw refusals[0];
    return variants;
  }

  /** 53 for each row of `observations`, laid end to end like the rows themselves. */
  async probabilities(observations, actionMasks) {
    const rows = actionMasks.length / 53;
    const outputs = await this.session.run({
      observation: new ort.Tensor("float32", observations, [rows, observations.length / rows]),
      action_mask: new ort.Tensor("float32", actionMasks, [rows, 53]),
    });
    return outputs.probabilities.data;
  }

  /** An action drawn by its probabilities. `view` is what `observe` takes, without the layout. */
  async move(view) {
    const { observation, actionMask } = observe({ ...view, layout: this.layout });
    const probabilities = await this.probabilities(observation, actionMask);
    let left = Math.random();
    const drawn = probabilities.findIndex((probability) => (left -= probability) < 0);
    return drawn >= 0 ? drawn : probabilities.indexOf(Math.max(...probabilities)); // the sum may round below 1
  }
}

/** Each round of a Femkamp as a game of its own. Games that were drawn at random name no rules. */
function roundsOf({ game, players, rules }) {
  if (game !== "femkamp") return game ? [{ game, players, rules }] : [];
  return rules.order.map((name) => {
    const { game = name, ...options } = rules.contracts?.[name] ?? { opening: rules.opening, points: rules.points };
    return { game, players, rules: options };
  });
}

/** onnxruntime-web does not give a model's metadata. In the file it is field 14, with a key and a value in each. */
function readMetadata(bytes) {
  const metadata = {};
  for (const [number, entry] of protobufFields(bytes)) {
    if (number !== 14) continue;
    const [key, value] = [...protobufFields(entry)].map(([, text]) => new TextDecoder().decode(text));
    metadata[key] = value;
  }
  return metadata;
}

/** The number and bytes of each field that has a length. A model's other fields are whole numbers. */
function* protobufFields(bytes) {
  let at = 0;
  const varint = () => (bytes[at] >= 128 ? bytes[at++] - 128 + 128 * varint() : bytes[at++]);
  while (at < bytes.length) {
    const [tag, value] = [varint(), varint()];
    if (tag % 8 === 2) yield [tag >> 3, bytes.subarray(at, (at += value))];
  }
}
