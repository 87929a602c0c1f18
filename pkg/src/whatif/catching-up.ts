// Once the traffic has stopped, brings each pair of tables up to date. A pair is handed over as soon as it is, since a
// query may read the clock, and a wait for some slower table would move its window past the rows.

import { Flow } from "../verdict/flow.js";
import { MINUTE } from "../verdict/pace.js";
import type { GraphNode } from "../wire.js";
import type { TablePair } from "./pairing.js";
import { both, type Pair, type Trial } from "./trial.js";

/** A table is given up after so many turns of its writers that brought nothing. */
const MOST_TURNS = 3;
/** And after so many looks at a run under way. Each comes twice as late as the last, so these span three days. */
const MOST_LOOKS = 18;

export interface CaughtUp {
  pair: TablePair;
  /** In each version, whether changes were still on their way to the table when it was given up. */
  isBehind: Pair<boolean>;
}

/** What to wait for next. */
interface Wait {
  until: number;
  /** Whether something is due then, as opposed to still running. */
  isTurn: boolean;
  patience: Patience;
}

interface Patience {
  turns: number;
  looks: number;
}

export async function* catchUp(trials: Pair<Trial>, pairs: TablePair[]): AsyncGenerator<CaughtUp> {
  const passUntil = (time: number): Promise<unknown> =>
    both(trials, (trial) => trial.passUntil(Math.max(time, ...trials.map(({ simulator }) => simulator.now.getTime()))));
  const backlogs = await both(trials, (trial) => new Backlog(trial));
  await both(trials, (trial) => trial.drainFeeds());

  for (let [pending, isTurn] = [pairs, true]; pending.length > 0;) {
    // At one moment in both, and with any task that is due, so that their windows are the same.
    await passUntil(0);
    if (isTurn) await both(trials, (trial) => trial.refresh());
    await passUntil(0);
    const states = await both(backlogs, (backlog, side) => backlog.look(pending.map(({ names }) => names[side])));
    const isReady = ({ names }: TablePair): boolean =>
      !states[0].awaited.has(names[0]) && !states[1].awaited.has(names[1]);
    for (const pair of pending.filter(isReady)) {
      await passUntil(0);
      yield { pair, isBehind: await both(states, ({ givenUp }, side) => givenUp.has(pair.names[side])) };
    }
    pending = pending.filter((pair) => !isReady(pair));
    const waits = states.flatMap((state) => state.waits);
    const until = Math.min(...waits.map((wait) => wait.until));
    const next = waits.filter((wait) => wait.until === until);
    for (const wait of next) wait.patience[wait.isTurn ? "turns" : "looks"] += 1;
    isTurn = next.some((wait) => wait.isTurn);
    if (pending.length > 0) await passUntil(until);
  }
}

/** The tables of one version that changes have yet to reach. */
class Backlog {
  /** By table and by its oldest waiting change, so that progress renews it. */
  readonly #patience = new Map<string, Patience>();

  constructor(private readonly trial: Trial) {}

  async look(wanted: string[]): Promise<{ awaited: Set<string>; givenUp: Set<string>; waits: Wait[] }> {
    const { simulator } = this.trial;
    const [flow, now] = [new Flow(await simulator.graph()), simulator.now.getTime()];
    const needed = flow.upstream(wanted);
    const ages = new Map((await simulator.freshness()).map(({ name, waiting }) => [name, waiting]));
    const behind = [...needed].flatMap((id) => {
      const isWriter = ["task", "pipe"].includes(flow.nodes.get(id)?.kind ?? "");
      const [age, writers] = [ages.get(id) ?? null, isWriter ? [] : flow.writers(id)];
      // A task may have emptied its table, and not yet filled it again.
      if (age === null && !writers.some((node) => node.kind === "task" && isBusy(node))) return [];
      const key = `${age === null ? "" : now - age} ${id}`;
      const patience = this.#patience.get(key) ?? { turns: 0, looks: 0 };
      this.#patience.set(key, patience);
      const isRunning = writers.some(isBusy);
      const isGivenUp = patience.looks >= MOST_LOOKS || (patience.turns >= MOST_TURNS && !isRunning);
      return [{ id, age, writers, patience, isRunning, isGivenUp }];
    });
    const givenUp = flow.downstream(
      behind.flatMap(({ id, age, isGivenUp }) => (isGivenUp && age !== null ? [id] : [])),
    );
    const live = behind.filter(({ isGivenUp }) => !isGivenUp);
    const later = flow.downstream(live.flatMap(({ id }) => flow.outputs(id)));
    // In a cycle, none comes first.
    const first = live.some(({ id }) => !later.has(id)) ? live.filter(({ id }) => !later.has(id)) : live;
    const waits = first.map(({ writers, patience, isRunning }): Wait => {
      if (isRunning) return { until: now + 1000 * 2 ** patience.looks, isTurn: false, patience };
      const turns = writers.flatMap(({ kind, nextRun }) =>
        nextRun === null ? [] : [kind === "dynamicTable" ? now : nextRun],
      );
      // Of several tasks that write it, the soonest is tried first, and then the latest.
      const soonest = patience.turns === 0 ? Math.min(...turns) : Math.max(...turns);
      return { until: turns.length > 0 ? Math.max(soonest, now + 1) : now + MINUTE, isTurn: true, patience };
    });
    return { awaited: flow.downstream(live.map(({ id }) => id)), givenUp, waits };
  }
}

function isBusy({ state }: GraphNode): boolean {
  return state === "running" || state === "waiting";
}
