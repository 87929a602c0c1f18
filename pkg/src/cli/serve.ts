// `lagline serve`: lets Snowflake's drivers and dbt connect to a simulated account.

import { once } from "node:events";
import { serveWith } from "../server/serve.js";
import type { ServedStatement, Server } from "../server/types.js";
import type { Session } from "../session/session.js";
import { type Command, ExitCode, readFlags, readNumber, ScriptFailure } from "./command.js";
import { LOAD_FLAGS, LOAD_HELP, loadInto, readInputs } from "./load.js";
import { describeError, printable } from "./print.js";
import { Simulation } from "./simulation.js";
import { readSources } from "./sources.js";

const FLAGS = {
  port: { type: "string", default: "8084" },
  host: { type: "string" },
  password: { type: "string" },
  speed: { type: "string", default: "1" },
  state: { type: "string" },
  log: { type: "boolean" },
  for: { type: "string" },
  then: { type: "string" },
  ...LOAD_FLAGS,
} as const;

const LOGGED_LENGTH = 200;

const help = `Usage: lagline serve [FILE...] [options]

Runs the scripts, and then answers Snowflake's drivers and dbt until you press Ctrl+C. The same port shows the account
in the playground.

  --port N             The port (default 8084; 0 takes any free one)
  --host ADDRESS       The address to listen on (default 127.0.0.1); any but loopback needs a password
  --password TEXT      What clients must give (default: LAGLINE_PASSWORD, or else any is accepted)
  --speed N            Virtual seconds for each real one (default 1); at 0, only statements move the clock
  --state FILE         Keeps the account in FILE. If that exists, it is reopened, and the scripts are not run
  --log                Prints each statement of a client, with its error and notices
  --for DURATION       Lets this much virtual time pass after the scripts, such as "1 day"
  --then SQL           Runs this after the time has passed
${LOAD_HELP.replace(/(--start .*\(default )/, "$1now; with --speed 0, ")}`;

export const serve: Command = {
  help,
  async run(args) {
    const { values: flags, positionals } = readFlags(args, FLAGS);
    const options = {
      port: readNumber("--port", flags.port),
      host: flags.host,
      password: flags.password ?? (process.env.LAGLINE_PASSWORD || undefined),
      speed: readNumber("--speed", flags.speed),
      state: flags.state,
      seed: flags.seed === undefined ? undefined : readNumber("--seed", flags.seed),
      start: flags.start,
      python: flags.python,
      onStatement: flags.log ? logStatement : undefined,
    };
    const setUp = async (session: Session, isNew: boolean): Promise<void> => {
      const simulation = await Simulation.over(session, isNew ? flags : { handlers: flags.handlers });
      if (!isNew) return;
      const sources = positionals.length > 0 ? await readSources(positionals) : [];
      const { failure } = loadInto(simulation, sources, await readInputs(flags), flags);
      if (failure) throw new ScriptFailure(failure);
      if (flags.for !== undefined) simulation.advance(simulation.duration("--for", flags.for));
      if (flags.then === undefined) return;
      const error = simulation.execute("--then", flags.then).at(-1)?.error;
      if (error) throw new ScriptFailure(describeError({ name: "--then", text: flags.then }, error));
    };
    const server = await serveWith(options, setUp);
    const signals = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
    if (server.simulator.restoreNotice) console.error(`warning: ${server.simulator.restoreNotice}`);
    if (server.wasReopened) console.log(`Reopened ${flags.state}, with its own objects, clock, seed and assumptions.`);
    console.log(describeSettings(server, options.password !== undefined));
    await signals;
    await server.close();
    return ExitCode.success;
  },
};

function describeSettings({ url, settings: { host, port } }: Server, hasPassword: boolean): string {
  const password = hasPassword ? "YOUR_PASSWORD" : "lagline";
  return `Lagline is serving at ${url}. Open that address to watch the account, and press Ctrl+C to stop.

Python:
  snowflake.connector.connect(account="lagline", user="lagline", password="${password}",
      host="${host}", port=${port}, protocol="http", platform_detection_timeout_seconds=0)

Node:
  snowflake.createConnection({ account: "lagline", username: "lagline", password: "${password}",
      accessUrl: "${url}" })

dbt, as a target under outputs in profiles.yml:
  lagline:
    type: snowflake
    account: lagline
    user: lagline
    password: ${password}
    host: "${host}"
    port: ${port}
    protocol: http
    database: lagline
    schema: public
    warehouse: compute_wh
    threads: 4
`;
}

function logStatement({ session, sql, error, notices }: ServedStatement): void {
  const text = sql.replaceAll(/\s+/g, " ");
  const shown = error || text.length <= LOGGED_LENGTH ? text : `${text.slice(0, LOGGED_LENGTH)}...`;
  const remarks = [...notices.map(({ message }) => `note: ${message}`), ...(error ? [`error: ${error}`] : [])];
  console.log([`[${session}] ${shown}`, ...remarks].map(printable).join("\n    "));
}
