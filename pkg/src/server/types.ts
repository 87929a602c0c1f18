// The options of `serve`, and what it returns.

import type { SimulatorOptions } from "../options.js";
import type { Simulator } from "../simulator.js";
import type { Notice, StatementClass } from "../wire.js";

export interface ServeOptions extends Pick<
  SimulatorOptions,
  "seed" | "start" | "assumptions" | "wasm" | "sandbox" | "python"
> {
  /** Any free one by default. */
  port?: number;
  /** `127.0.0.1` by default. An address that is not loopback needs a password. */
  host?: string;
  /** What clients must give. Without it, any is accepted. */
  password?: string;
  /** Virtual seconds for each real one; 1 by default. At 0, only statements move the clock. */
  speed?: number;
  /** A file that keeps the account, and from which it is reopened. */
  state?: string;
  /** If false, a database, schema, warehouse or role that a client names need not exist, as in a script. */
  strict?: boolean;
  /** Fills a new account before any client connects. It is not called for one that was reopened. */
  setup?: (simulator: Simulator) => unknown;
  /** Called when a client's statement has ended. */
  onStatement?: (statement: ServedStatement) => void;
}

export interface ServedStatement {
  session: number;
  queryId: string;
  sql: string;
  kind: StatementClass;
  notices: Notice[];
  /** The message that the client was given, if it failed. */
  error: string | undefined;
}

export interface Server {
  /** Such as `http://127.0.0.1:8084`. A browser finds the playground there. */
  readonly url: string;
  /** The arguments of Python's `snowflake.connector.connect`, which are also the keys of a dbt target. */
  readonly settings: Settings;
  /** The served account, to feed, advance or inspect. It cannot be rewound. */
  readonly simulator: Simulator;
  /** Whether the account came from the state file. */
  readonly wasReopened: boolean;
  /** Rolls back open transactions, writes the state file, and frees the port. */
  close(): Promise<void>;
}

export interface Settings {
  account: string;
  user: string;
  password: string;
  host: string;
  port: number;
  protocol: "http";
}
