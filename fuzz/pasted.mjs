// A mutation fuzzer for whole scripts, in the wasm: as they are run, and as they are loaded with stand-ins.

import { PASTED } from "../tests/pasted/scripts.mjs";
import { SCENARIOS } from "./scenarios.mjs";
import { survives } from "./survival.mjs";

/** Days of guessed traffic take long. */
const BRIEF = SCENARIOS.filter((script) => !/system\$wait\(.*(days|hours)/i.test(script));
const TOKEN = /'[^'\n]*'|[\w$@]+|\s+|./gsu;
const NUMBERS = ["0", "1", "-1", "38", "0.5", "4294967296", "9223372036854775807", "9".repeat(38), "1e308", "null"];
const TEXTS = ["''", "'é😀'", "'\\\\'", "'9999-12-31 23:59:59'", "'0 seconds'", "'{{ x }}'", "'[1]'", "null"];
const MARKS = ["", "(", ")", ",", ";", "*", ".", "$$", '"é"', "{{", "{% if x %}", "&", "<%", "```", "\n-- @feed "];

/** Changes about one line in `rarity`. Waits stay, since a long one is slow and no fault. */
function mutate(script, rarity, { below, pick }) {
  const lines = script.split("\n");
  const tokensOf = (line) => line.match(TOKEN) ?? [""];
  const change = (line) => {
    const [tokens, donor] = [tokensOf(line), tokensOf(pick(lines))];
    const places = tokens.flatMap((token, place) => (token.trim() ? [place] : []));
    const place = pick(places) ?? 0;
    const from = below(donor.length);
    const alike = /^\d/.test(tokens[place]) ? NUMBERS : tokens[place].startsWith("'") ? TEXTS : donor;
    tokens[place] = pick([pick(alike), pick(alike), pick(tokens), pick(MARKS), donor.slice(from, from + 7).join("")]);
    return below(6) ? tokens.join("") : pick(lines);
  };
  return lines.map((line) => (below(rarity) || /system\$wait/i.test(line) ? line : change(line))).join("\n");
}

export function scenarios(random) {
  const script = mutate(random.pick(BRIEF), 6, random);
  return survives(script, (sim) => sim.execute(script, { onError: "continue" }));
}

export function pastes(random) {
  // A scenario that has lost its tables needs stand-ins too.
  const headless = { text: random.pick(BRIEF).replace(/^create table [^;]*;/gm, "") };
  const { text, variables } = random.pick([random.pick(PASTED), headless]);
  const script = mutate(text, 25, random);
  return survives(script, (sim) => sim.load(script, { variables, stub: true, onError: "continue" }));
}
