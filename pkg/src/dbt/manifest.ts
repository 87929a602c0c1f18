// What Lagline reads of dbt's manifest.json.

export interface Manifest {
  nodes: Record<string, Node>;
  sources: Record<string, Source>;
}

export interface Node {
  unique_id: string;
  name: string;
  resource_type: string;
  package_name: string;
  /** Within its package. */
  original_file_path: string;
  database: string | null;
  /** As SQL spells it. Null for what makes no table or view. */
  relation_name: string | null;
  raw_code?: string;
  compiled_code?: string;
  depends_on: { nodes?: string[] };
  config: { materialized?: string; unique_key?: string | string[] | null; updated_at?: string | null };
  /** Of a generic test. */
  test_metadata?: { name: string; kwargs: Record<string, unknown> };
  column_name?: string | null;
}

export interface Source {
  unique_id: string;
  name: string;
  source_name: string;
  database: string;
  relation_name: string;
  columns: Record<string, { name: string; data_type?: string | null; quote?: boolean | null }>;
}

/** Everything that a node reads, directly or not. The search does not go past those that `stopsAt` accepts. */
export function ancestors(manifest: Manifest, id: string, stopsAt: (id: string) => boolean = () => false): Set<string> {
  const found = new Set(manifest.nodes[id]?.depends_on.nodes);
  for (const parent of found) {
    if (!stopsAt(parent)) for (const next of manifest.nodes[parent]?.depends_on.nodes ?? []) found.add(next);
  }
  return found;
}

export function quote(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** A name as Snowflake stores it, so that two spellings of it compare equal. */
export function folded(name: string): string {
  return name.replaceAll(
    /"((?:[^"]|"")*)"|[^"]+/g,
    (part, quoted?: string) => quoted?.replaceAll('""', '"') ?? part.toUpperCase(),
  );
}
