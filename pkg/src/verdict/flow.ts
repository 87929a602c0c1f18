// Walks a pipeline's graph.

import type { Graph, GraphNode } from "../wire.js";

export class Flow {
  readonly nodes: Map<string, GraphNode>;
  readonly #inputs = new Map<string, string[]>();
  readonly #outputs = new Map<string, string[]>();

  constructor({ nodes, edges }: Graph) {
    this.nodes = new Map(nodes.map((node) => [node.id, node]));
    for (const { id } of nodes) {
      this.#inputs.set(id, []);
      this.#outputs.set(id, []);
    }
    for (const { from, to } of edges) {
      this.#inputs.get(to)?.push(from);
      this.#outputs.get(from)?.push(to);
    }
  }

  inputs(id: string): GraphNode[] {
    return (this.#inputs.get(id) ?? []).flatMap((input) => this.nodes.get(input) ?? []);
  }

  outputs(id: string): string[] {
    return this.#outputs.get(id) ?? [];
  }

  /** These nodes, and all that they read or follow. */
  upstream(ids: Iterable<string>): Set<string> {
    return reach(ids, (id) => this.#inputs.get(id) ?? []);
  }

  /** These nodes, and all that read or follow them. */
  downstream(ids: Iterable<string>): Set<string> {
    return reach(ids, (id) => this.outputs(id));
  }

  /** Whether it is a table that a pipe or a task loads from a stage, and that nothing else writes to. */
  isLoaded(id: string): boolean {
    const loads = (writer: GraphNode): boolean => this.inputs(writer.id).some(({ kind }) => kind === "stage");
    return this.nodes.get(id)?.kind === "table" && this.inputs(id).length > 0 && this.inputs(id).every(loads);
  }

  /** What refreshes or writes a table: itself if it is dynamic, or else its pipes, its tasks and those that they follow. */
  writers(id: string): GraphNode[] {
    const isWriter = ({ kind }: GraphNode): boolean => kind === "task" || kind === "pipe";
    const writers = (of: string): string[] => this.inputs(of).flatMap((node) => (isWriter(node) ? [node.id] : []));
    return [...reach([id], writers)]
      .flatMap((each) => this.nodes.get(each) ?? [])
      .filter((node) => isWriter(node) || node.kind === "dynamicTable");
  }
}

function reach(from: Iterable<string>, next: (id: string) => string[]): Set<string> {
  const found = new Set(from);
  // A set's iterator also visits what is added on the way.
  for (const id of found) for (const other of next(id)) found.add(other);
  return found;
}
