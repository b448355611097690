// Answers a grouping of experiments' results with a page of groups.
import { badInput } from '../../../base/errors.ts';
import { didYouMean } from '../../../base/suggest.ts';
import { counted, listed, quoted } from '../../../base/words.ts';
import type { Db } from '../../../db/client.ts';
import { type Sql, sql } from '../../../db/sql.ts';
import type { Context } from '../../../graphql/context.ts';
import type { Page, SortKey } from '../../../graphql/paging.ts';
import { checkGroupings, checkTimeZone } from '../keys.ts';
import { sortKeysOf } from '../order.ts';
import { type GroupPageArgs, pageOfGroups } from '../paging.ts';
import { type CellRequest, cellsOf, groupsBy } from './cells.ts';
import { type CurrentRun, type DifferenceFinder, differenceFinder, loadCurrentRuns } from './runs.ts';
import { GROUP_IDS, type MetricTotals, type ResultTotals, resultTotals } from './totals.ts';

export interface ResultGroupRequest extends Omit<GroupPageArgs, 'by'>, CellRequest {
  /** Conditions on the table `experiment`. */
  experiments: Sql;
  metrics?: string[] | null;
}

export type GroupMetric = MetricTotals & { differences(): Promise<string[]> };

export interface ResultGroup extends ResultTotals {
  isOneItem: boolean;
  /** By name. */
  metrics: GroupMetric[];
}

export type ResultGroupPage = Page<ResultGroup> & { staleRuns: number };

/** Sorted by a misspelt metric, the first groups would pass for the worst. */
function checkSortedMetric(name: string | null | undefined, runs: CurrentRun[]): void {
  const names = [...new Set(runs.map((run) => run.name))].sort();
  if (name == null || names.length === 0 || names.includes(name)) return;
  const hint = didYouMean(name, names) || ` They have: ${names.slice(0, 10).join(', ')}.`;
  throw badInput(`orderBy.score is ${quoted(name)}, which none of these experiments has as a metric.${hint}`);
}

function metricsOf({ scoresByName }: ResultTotals, findDifferences: DifferenceFinder): GroupMetric[] {
  return Object.values(scoresByName ?? {})
    .map((metric) => ({ ...metric, differences: () => findDifferences(metric.settingsIds) }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

export async function listResultGroups(context: Context, request: ResultGroupRequest): Promise<ResultGroupPage> {
  const { by, orderBy } = request;
  checkGroupings(by);
  if (orderBy?.figure === 'MODEL_CALLS') throw badInput('orderBy.figure is MODEL_CALLS, which outputs do not record.');
  await checkTimeZone(context.db, request.timeZone);
  const sortKeys = [
    ...sortKeysOf(by, orderBy, { TOTAL_TOKENS: sql`total_tokens` }),
    ...GROUP_IDS.map((column): SortKey => [column, 'int']),
  ];
  let staleRuns = 0;
  async function totalsIn(db: Db): Promise<Sql> {
    const runs = await loadCurrentRuns(db, request.experiments, request.metrics);
    checkSortedMetric(orderBy?.score, runs);
    const fresh = runs.filter(({ stale }) => !stale);
    staleRuns = runs.length - fresh.length;
    return resultTotals(cellsOf([...new Set(fresh.map(({ experimentId }) => experimentId))], request), fresh);
  }
  const found = await pageOfGroups<ResultTotals>(context, request, { sortKeys, totalsIn });
  const findDifferences = differenceFinder(context);
  const edges = found.edges.map(({ cursor, node }) => ({
    cursor,
    node: { ...node, isOneItem: groupsBy(by, 'ITEM'), metrics: metricsOf(node, findDifferences) },
  }));
  return { ...found, edges, staleRuns };
}

/** What a reader must know before trusting a group's scores. */
export async function warningsOf({ metrics, contents, stopped }: ResultGroup): Promise<string[]> {
  const warnings = contents > 1 ? ['The item was edited between these experiments.'] : [];
  if (stopped)
    warnings.push(
      'An experiment stopped early. Only its counted items have scores, and these intervals do not allow for that.',
    );
  for (const { name, errors, differences } of metrics) {
    const differing = await differences();
    if (differing.length > 0) warnings.push(`${name} mixes runs that were scored differently: ${listed(differing)}.`);
    if (errors > 0) warnings.push(`${name} leaves out ${counted(errors, 'result')} on which the evaluator failed.`);
  }
  return warnings;
}
