// The report on two versions of a pipeline: what changes in objects, modes, rows, freshness, cost and findings.

import { describeCost } from "../cost/money.js";
import { stalenessOf } from "../verdict/observation.js";
import type { Finding } from "../verdict/types.js";
import type { Changes, Comparison, Deployment, TableAgreement } from "../whatif/types.js";
import { duration, listed, plural } from "../words.js";
import { type Block, code, section, type Text } from "./document.js";
import { credits } from "./report.js";
import { elapsed } from "./trace.js";

const LOST_OFFSETS = {
  replaced: "is replaced, and loses its offset",
  stale: "goes stale, and loses its offset",
  dropped: "is dropped",
} as const;

/** `labels` name the two versions. */
export function describeComparison(comparison: Comparison, labels: [string, string]): Block[] {
  const { changes, tables, notes, deployment } = comparison;
  const findings = [...findingsAs("New", changes.newFindings), ...findingsAs("Mended", changes.mendedFindings)];
  return [
    ...section("Cost", [cost(comparison, labels)]),
    ...section("Freshness", freshness(comparison, labels)),
    ...section("Objects", [objects(changes)]),
    ...section("Refresh modes", [modes(changes)]),
    ...section("Rows", rows(tables, labels)),
    ...section("Findings", [{ list: findings }]),
    ...section("Deploying the second over the first", deployment ? deploying(deployment) : []),
    ...section("Notes", [{ list: notes }]),
  ];
}

export function withBigints(_: string, value: unknown): unknown {
  return typeof value === "bigint" ? String(value) : value;
}

function cost({ duration: millis, versions }: Comparison, labels: string[]): Block {
  const [before, after] = [versions[0].credits, versions[1].credits];
  const change = before > 0 ? `${after >= before ? "+" : ""}${(100 * (after / before - 1)).toFixed(0)}%` : "";
  return {
    header: ["", ...labels.map(code), "Change"],
    rows: [
      [`Credits in ${duration(millis)}`, ...versions.map((version) => credits(version.credits)), change],
      ["Credits in 30 days", ...versions.map(({ monthlyCredits }) => monthlyCredits.toFixed(1)), change],
      ["Cost in 30 days", ...versions.map(({ monthlyCost }) => describeCost(monthlyCost)), change],
      ["Failures", ...versions.map(({ failures }) => String(failures)), ""],
      ["Lines of SQL", ...versions.map(({ lines }) => String(lines)), ""],
    ],
  };
}

/** Only the tables whose figures differ, since a repository has hundreds. */
function freshness({ versions }: Comparison, labels: string[]): Block[] {
  const cells = versions.map(
    (version) =>
      new Map(
        version.freshness.map((each) => [
          each.name,
          `${elapsed(each.median)} / ${elapsed(each.p95)} / ${elapsed(stalenessOf(each))}`,
        ]),
      ),
  );
  const names = [...new Set(cells.flatMap((each) => [...each.keys()]))];
  const differing = names.filter((name) => cells[0]?.get(name) !== cells[1]?.get(name));
  const same = names.length - differing.length;
  return [
    {
      header: ["Median / 95th / worst", ...labels.map(code)],
      rows: differing.map((name) => [code(name), ...cells.map((each) => each.get(name) ?? "-")]),
    },
    { list: same > 0 ? [`${plural(same, "table is", "tables are")} as fresh as before.`] : [] },
  ];
}

function objects({ added, dropped, changed }: Changes): Block {
  const each = (verb: string, names: string[]): Text[] => names.map((name) => [`${verb} `, code(name)]);
  return { list: [...each("Added", added), ...each("Dropped", dropped), ...each("Changed", changed)] };
}

function modes({ modes }: Changes): Block {
  return {
    header: ["Table", "Was", "Is", "Why"],
    rows: modes.map(({ name, from, to, reason }) => [code(name), from ?? "-", to, reason]),
  };
}

function rows(tables: TableAgreement[], labels: [string, string]): Block[] {
  const agreeing = tables.filter(({ agree }) => agree);
  const subjectOf = ({ names }: TableAgreement): string => [...new Set(names)].join(" and ");
  const differences = tables
    .filter(({ unmatched }) => unmatched.some(Boolean))
    .map((table): Block => {
      const { rows, unmatched, examples, differingColumns } = table;
      const columns = differingColumns.length > 0 ? [", in ", code(differingColumns.join(", "))] : [];
      const sides = ([0, 1] as const).flatMap((side): Text[] => [
        ["Only in ", code(labels[side]), `: ${unmatched[side].toLocaleString("en")} of ${plural(rows[side], "row")}`],
        ...examples[side].map((row) => ["  ", code(JSON.stringify(row, withBigints))]),
      ]);
      return { list: [[code(subjectOf(table)), ": the final rows differ", ...columns, "."], ...sides] };
    });
  const agreements = agreeing.map((table) => [
    code(subjectOf(table)),
    `: the final rows agree (${plural(table.rows[0], "row")}).`,
  ]);
  const many = `The final rows agree in ${plural(agreeing.length, "table or view", "tables or views")}.`;
  return [...differences, { list: agreeing.length > 10 ? [many] : agreements }];
}

function findingsAs(label: string, findings: Finding[]): Text[] {
  return findings.map(({ severity, rule, message }) => [`${label} ${severity} `, code(rule), `: ${message}`]);
}

function deploying(deployment: Deployment): Block[] {
  const { files, skipped, failure, rebuilds, replacedTables, lostOffsets, suspendedTasks, errors, leftBehind } =
    deployment;
  const effects: Text[] = [
    ...skipped.map((file) => [code(file), " was edited after it was applied, so a deploy does not run it again."]),
    ...(failure ? [["It stops at ", code(failure.sql.replace(/\n.*/s, " ...")), `: ${failure.message}`]] : []),
    ...replacedTables.map(({ name, rows }) => [
      "The table ",
      code(name),
      ` is replaced, and loses the ${plural(rows, "row")} that it had.`,
    ]),
    ...deployment.changedTables.map(({ name, rows: [before, after] }) => [
      "It changes the rows of ",
      code(name),
      `: ${plural(before, "row")} before, and ${after.toLocaleString("en")} after.`,
    ]),
    ...deployment.outOfDate.map((name) => ["It leaves ", code(name), " unlike a new build's."]),
    ...lostOffsets.map(({ name, changes, cause }) => [
      "The stream ",
      code(name),
      ` ${LOST_OFFSETS[cause]}, with ${plural(changes, "change")} waiting.`,
    ]),
    ...suspendedTasks.map((name) => ["The task ", code(name), " is left suspended."]),
    ...errors.map(({ message, consequence }) => `Afterwards: ${message} ${consequence}`),
    ...leftBehind.map((name) => ["Nothing drops ", code(name), ", which the second version no longer has."]),
  ];
  const isCalm = effects.length + rebuilds.length === 0;
  const ran: Text =
    files.length > 0 ? ["It runs ", code(listed(files)), "."] : "No script has changed, so it runs nothing.";
  return [
    {
      list: [
        ran,
        ...effects,
        ...(isCalm && files.length > 0
          ? ["No table is reinitialized, no stream loses its offset, and no task is left suspended."]
          : []),
      ],
    },
    {
      header: ["Initialized or reinitialized", "Takes", "Credits", "Cost", "Why"],
      rows: rebuilds.map((each) => [
        code(each.name),
        elapsed(each.duration),
        credits(each.credits),
        describeCost(each.cost),
        each.reason,
      ]),
    },
  ];
}
