// The experiment metrics that a policy names: logged by a program, computed by a run evaluator, or derived from outputs.
import type { Db, Experiment } from '../../db/client.ts';
import { onlyRow, sql } from '../../db/sql.ts';
import type { MetricSource } from '../../plugin-host/types.ts';
import type { Comparison } from '../comparisons/compare.ts';
import { replacementFor } from '../comparisons/figures.ts';
import { amongItems } from '../comparisons/shared-items.ts';
import { abandoned } from '../experiments/outputs.ts';
import type { Policy } from './policy.ts';

export interface Figure {
  value: number;
  /** For a figure derived from the outputs, its value over the items that both sides share. */
  overShared?: number;
  /** For a run evaluator's figure, the metrics that it read. */
  sources?: MetricSource[];
}

export interface LoggedFigures {
  name: string;
  candidate?: Figure;
  baseline?: Figure;
  /** Why the baseline's figure cannot be compared. */
  mismatch?: string;
}

/** OpenGrade's SDK logs these by itself, so its policies expect them. */
export const DERIVED = /^opengrade\.(error_rate|latency_p50_ms|latency_p95_ms)$/;

async function derive(db: Db, experiment: Experiment, name: string, positions?: number[]): Promise<number | undefined> {
  const outputs = (positions?.length ?? experiment.itemCount) * experiment.trials;
  if (outputs === 0) return undefined;
  const { succeeded, unknown, timed, latency } = await onlyRow<{
    succeeded: number;
    unknown: number;
    timed: number;
    latency: number;
  }>(
    db,
    sql`select count(*) filter (where not failed)::int as succeeded, count(latency_ms)::int as timed,
               count(*) filter (where ${abandoned})::int as unknown,
               percentile_disc(${name.includes('p50') ? 0.5 : 0.95}::float8) within group (order by latency_ms) as latency
        from output o where experiment_id = ${experiment.id} and ${amongItems(positions)}`,
  );
  // The application might have failed in a conversation that its simulated user broke off.
  if (unknown > 0) return undefined;
  if (name.endsWith('error_rate')) return (outputs - succeeded) / outputs;
  return timed < outputs ? undefined : latency;
}

async function figuresOf(
  db: Db,
  experiment: Experiment,
  names: string[],
  shared?: number[],
): Promise<Map<string, Figure>> {
  const figures = new Map<string, Figure>();
  const stored = await db.experimentMetric.findMany({ where: { experimentId: experiment.id, name: { in: names } } });
  for (const { name, value, computedBy, sources } of stored) {
    const read = (sources as MetricSource[] | null) ?? (computedBy === null ? undefined : []);
    figures.set(name, { value, sources: read });
  }
  for (const name of names.filter((wanted) => DERIVED.test(wanted) && !figures.has(wanted))) {
    const value = await derive(db, experiment, name);
    if (value === undefined) continue;
    figures.set(name, { value, overShared: shared && (await derive(db, experiment, name, shared)) });
  }
  return figures;
}

export async function loadLogged(
  db: Db,
  policy: Policy,
  candidate: Experiment,
  comparison?: Comparison,
): Promise<LoggedFigures[]> {
  if (!policy.experiment_metrics) return [];
  const names = Object.keys(policy.experiment_metrics);
  const shared = comparison && [...comparison.overlap.shared];
  const after = await figuresOf(db, candidate, names, shared);
  const before = comparison && (await figuresOf(db, comparison.baseline, names, shared));
  return names.map((name) => ({
    name,
    candidate: after.get(name),
    baseline: before?.get(name),
    ...(comparison && replacementFor(name, comparison.figures)),
  }));
}
