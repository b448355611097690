// The runs that groups of results count, and whether they were scored alike.
import type { Db } from '../../../db/client.ts';
import { allOf, rows, type Sql, sql } from '../../../db/sql.ts';
import type { Services } from '../../../graphql/context.ts';
import { settingDifferences } from '../../evaluators/settings.ts';
import { currentRunsOf } from '../../scoring/runs.ts';

export interface CurrentRun {
  id: number;
  experimentId: number;
  name: string;
  stale: boolean;
  /** The first of these runs that recorded the very same settings. */
  settingsId: number;
}

/** The current runs of the experiments that meet a condition. A pairwise score is relative to its own baseline, so it has no place in a mean. */
export function loadCurrentRuns(db: Db, experiments: Sql, metrics?: string[] | null): Promise<CurrentRun[]> {
  return rows(
    db,
    sql`select run.id, run.experiment_id, run.name, run.stale,
          min(run.id) over (partition by run.kind, run.plugin_version, run.source_hash, run.config::text, run.threshold,
            run.judge_model, run.embedding_model, run.prompt_version, run.parts::text, run.saw_reasoning) as settings_id
        from (select id from experiment where ${experiments}) experiment
        cross join lateral (${currentRunsOf(sql`experiment.id`)}) run
        where ${allOf(sql`run.skip_reason is null and not run.pairwise`, metrics && sql`run.name = any (${metrics}::text[])`)}`,
  );
}

/** How some runs were scored differently, in words. Empty if a comparison would take them all for alike. */
export type DifferenceFinder = (runIds: number[]) => Promise<string[]>;

/** The groups of a page mostly mix the same runs, so each answer is kept. */
export function differenceFinder(services: Services): DifferenceFinder {
  async function find(runIds: number[]): Promise<string[]> {
    const runs = await services.db.evaluationRun.findMany({ where: { id: { in: runIds } }, orderBy: { id: 'asc' } });
    for (const [at, run] of runs.entries()) {
      for (const earlier of runs.slice(0, at)) {
        const differences = await settingDifferences(services, earlier, run);
        if (differences.length > 0) return differences;
      }
    }
    return [];
  }
  const known = new Map<string, Promise<string[]>>();
  return async (runIds) => {
    if (runIds.length < 2) return [];
    const differences = known.get(runIds.join()) ?? find(runIds);
    known.set(runIds.join(), differences);
    return differences;
  };
}
