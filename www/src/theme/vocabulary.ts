// The word, icon and tone for each kind and state, so that all panels say the same thing and none relies on colour.

import {
  Bell,
  CirclePause,
  CircleSlash,
  Eye,
  FolderOpen,
  Hourglass,
  Import,
  Layers,
  ListChecks,
  LoaderCircle,
  Radio,
  RefreshCw,
  Table2,
  TriangleAlert,
  Waves,
  X,
  type IconNode,
} from "lucide";
import type { GraphNode, NodeKind, NodeState, Refresh, RefreshMode, TaskRunState } from "lagline/worker";

export type Tone = "plain" | "accent" | "good" | "warn" | "bad";

export interface Status {
  label: string;
  tone: Tone;
  icon: IconNode;
}

export const KINDS: Record<NodeKind, { label: string; icon: IconNode }> = {
  table: { label: "Table", icon: Table2 },
  view: { label: "View", icon: Eye },
  materializedView: { label: "Materialized view", icon: Layers },
  dynamicTable: { label: "Dynamic table", icon: RefreshCw },
  stream: { label: "Stream", icon: Waves },
  task: { label: "Task", icon: ListChecks },
  feed: { label: "Feed", icon: Radio },
  stage: { label: "Stage", icon: FolderOpen },
  pipe: { label: "Pipe", icon: Import },
  alert: { label: "Alert", icon: Bell },
};

export const MODES: Record<RefreshMode, string> = {
  INCREMENTAL: "Incremental",
  ADAPTIVE: "Incremental (adaptive)",
  FULL: "Full refresh",
  CUSTOM_INCREMENTAL: "Incremental (custom)",
};

const STATES: Record<Exclude<NodeState, "idle">, Status> = {
  waiting: { label: "Waiting", tone: "warn", icon: Hourglass },
  running: { label: "Running", tone: "accent", icon: LoaderCircle },
  failed: { label: "Failed", tone: "bad", icon: X },
  upstreamFailed: { label: "Upstream failed", tone: "bad", icon: X },
  suspended: { label: "Suspended", tone: "plain", icon: CirclePause },
  unscheduled: { label: "Not scheduled", tone: "warn", icon: CircleSlash },
  stale: { label: "Stale", tone: "bad", icon: TriangleAlert },
};

export function isLate({ lag, targetLag }: GraphNode): boolean {
  return lag !== null && targetLag !== null && lag > targetLag;
}

export function lagTone(node: GraphNode): Tone {
  if (node.lag === null || node.targetLag === null) return "plain";
  return isLate(node) ? "bad" : "good";
}

/** How much of its target a table's lag has used, from 0 to 1. */
export function lagShare({ lag, targetLag }: GraphNode): number {
  return lag === null || targetLag === null ? 0 : Math.min(1, lag / targetLag);
}

/** What deserves a badge, if anything does. */
export function statusOf(node: GraphNode): Status | null {
  if (node.state !== "idle") return STATES[node.state];
  return isLate(node) ? { label: "Over target", tone: "bad", icon: TriangleAlert } : null;
}

/** The ways in which a refresh or a task run can turn out. Each has a shape, drawn around the origin. */
export const OUTCOMES = {
  incremental: { label: "Incremental", tone: "accent", shape: "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0" },
  full: { label: "Full", tone: "warn", shape: "m-3.5-3.5h7v7h-7z" },
  reinitialize: { label: "Reinitialize", tone: "warn", shape: "m0-5l5 5l-5 5l-5-5z" },
  noData: {
    label: "No data",
    tone: "plain",
    shape: "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0m1 0a2 2 0 1 1 4 0a2 2 0 1 1-4 0",
  },
  succeeded: { label: "Task run", tone: "accent", shape: "m-3-4.5l7.5 4.5l-7.5 4.5z" },
  pending: { label: "In progress", tone: "accent", shape: "m-3.5-4h7l-7 8h7z" },
  skipped: { label: "Skipped", tone: "plain", shape: "m-3-1h6v2h-6z" },
  failed: {
    label: "Failed",
    tone: "bad",
    shape: "m-4.5-3l1.5-1.5l3 3l3-3l1.5 1.5l-3 3l3 3l-1.5 1.5l-3-3l-3 3l-1.5-1.5l3-3z",
  },
} satisfies Record<string, { label: string; tone: Tone; shape: string }>;

export type Outcome = keyof typeof OUTCOMES;

const ACTION_OUTCOMES = {
  NO_DATA: "noData",
  INCREMENTAL: "incremental",
  FULL: "full",
  REINITIALIZE: "reinitialize",
} as const;

const STATE_OUTCOMES = {
  SCHEDULED: "pending",
  EXECUTING: "pending",
  SUCCEEDED: "succeeded",
  FAILED: "failed",
  FAILED_AND_AUTO_SUSPENDED: "failed",
  UPSTREAM_FAILED: "failed",
  CANCELLED: "skipped",
  SKIPPED: "skipped",
} as const;

type Run = Pick<Refresh, "state" | "action"> | { state: TaskRunState; action?: null };

export function outcomeOf({ state, action }: Run): Outcome {
  return state === "SUCCEEDED" && action ? ACTION_OUTCOMES[action] : STATE_OUTCOMES[state];
}

/** Snowflake's own word for how a run went, as its history functions give it. */
export function keywordOf({ state, action }: Run): string {
  return state === "SUCCEEDED" && action ? action : state;
}
