// The ALTER statements that give a pipeline another target lag, warehouse size or auto-suspend.

import { spellName } from "../names.js";
import type { Graph, GraphNode } from "../wire.js";
import type { Setting } from "./types.js";

export type Choice = Pick<Setting, "lag" | "size" | "autoSuspend">;

/** What a sweep may alter. */
export interface Knobs {
  /** The dynamic tables that state a lag, each after those that it reads. */
  tables: GraphNode[];
  warehouses: string[];
}

/** With a table's id, only what lies upstream of it. */
export function knobsOf({ nodes, edges }: Graph, table?: string): Knobs {
  const [seen, ordered] = [new Set<string>(), [] as GraphNode[]];
  const visit = (id: string): void => {
    if (seen.has(id)) return;
    seen.add(id);
    for (const { from } of edges.filter(({ to }) => to === id)) visit(from);
    ordered.push(...nodes.filter((node) => node.id === id));
  };
  for (const id of table === undefined ? nodes.map((node) => node.id) : [table]) visit(id);
  const statesLag = ({ kind, targetLag, schedule }: GraphNode): boolean =>
    kind === "dynamicTable" && targetLag !== null && schedule !== "DOWNSTREAM";
  const warehouses = new Set(ordered.flatMap(({ warehouse }) => (warehouse === null ? [] : [spellName(warehouse)])));
  return { tables: ordered.filter(statesLag), warehouses: [...warehouses] };
}

export function alterations({ tables, warehouses }: Knobs, { lag, size, autoSuspend }: Choice): string {
  const options = [
    ...(size === null ? [] : [`WAREHOUSE_SIZE = '${size.toUpperCase().replaceAll("'", "''")}'`]),
    ...(autoSuspend === null ? [] : [`AUTO_SUSPEND = ${Math.ceil(autoSuspend / 1000)}`]),
  ];
  const statements = warehouses.map((name) => `ALTER WAREHOUSE ${name} SET ${options.join(" ")};`);
  return [...(lag === null ? [] : lagAlterations(tables, lag)), ...(options.length > 0 ? statements : [])].join("\n");
}

/** No table may be fresher than one that it reads, so lags shrink from upstream and grow from downstream. */
function lagAlterations(tables: GraphNode[], lag: number): string[] {
  const shrinking = tables.filter(({ targetLag }) => Number(targetLag) > lag);
  const growing = tables.filter(({ targetLag }) => Number(targetLag) < lag).reverse();
  return [...shrinking, ...growing].map(
    ({ name }) => `ALTER DYNAMIC TABLE ${name} SET TARGET_LAG = '${spelled(lag)}';`,
  );
}

function spelled(lag: number): string {
  const seconds = Math.ceil(lag / 1000);
  const [amount, unit] =
    seconds % 3600 === 0
      ? [seconds / 3600, "hour"]
      : seconds % 60 === 0
        ? [seconds / 60, "minute"]
        : [seconds, "second"];
  return `${amount} ${unit}${amount === 1 ? "" : "s"}`;
}
