// `lagline serve` against fakesnow's server mode, through Snowflake's Python connector, where there is no network.

import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ensurePython, environmentOf } from "../../server/clients.mjs";
import { runIsolated } from "../../server/isolated.mjs";
import { median } from "../measure.mjs";
import { printTable } from "../table.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const TIMES = {
  start: "From the command to a first result",
  small: "1,000 small statements",
  frame: "A million rows, as a data frame",
  tuples: "A million rows, as tuples",
};

export function report({ passes }) {
  const python = environmentOf(here("../server/requirements.txt"));
  ensurePython(python);
  const servers = {
    lagline: [process.execPath, here("../../../pkg/dist/cli.js"), "serve", "--port"],
    fakesnow: [join(python.bin, "fakesnow"), "--server", "--port"],
  };
  const measure = (command) => {
    const measurer = [join(python.bin, "python"), here("../server/measure.py")];
    const { status, stdout, stderr } = runIsolated([...measurer, ...command], { encoding: "utf8" });
    if (status !== 0) throw new Error(`Measuring ${command.join(" ")} failed.\n${stderr}`);
    return JSON.parse(stdout);
  };
  // They take turns, so that a busy machine slows both alike.
  const runs = { lagline: [], fakesnow: [] };
  for (let pass = 0; pass < passes; pass++) for (const name in servers) runs[name].push(measure(servers[name]));

  const row = ([key, label]) => {
    const [ours, theirs] = Object.values(runs).map((figures) => median(figures.map((it) => it[key])));
    return { Task: label, Lagline: ours, fakesnow: theirs, "Lagline over fakesnow": ours / theirs };
  };
  printTable("Serving drivers (ms)", Object.entries(TIMES).map(row));
  const writes = ([name, figures]) => {
    const total = (key) => figures.reduce((sum, it) => sum + it[key], 0);
    return { Server: name, Sent: total("sent"), Acknowledged: total("acknowledged"), Kept: total("kept") };
  };
  printTable("16 connections writing at once (rows)", Object.entries(runs).map(writes));
  if (runs.lagline.some(({ sent, kept }) => kept !== sent)) process.exitCode = 1;
}
