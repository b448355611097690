// The names in a policy that its project has never seen. They may be typos, or the policy may come before its data.
import { type Path, pathText } from '../../base/shape.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import type { Db } from '../../db/client.ts';
import { firstRow, rows, type Sql, sql } from '../../db/sql.ts';
import { namesOf } from '../datasets/item-filter.ts';
import { facetValue, suggestFieldAmong } from '../experiments/facets.ts';
import { DERIVED } from './logged-figures.ts';
import { type Policy, unknownMetrics } from './policy.ts';
import { metricsOfProject } from './release-check.ts';

/** A near name is looked for among this many items or values. */
const SEARCHED = 10_000;

type Warning = [path: Path, cause: string];

const namesFrom = async (db: Db, query: Sql): Promise<string[]> =>
  (await rows<{ name: string }>(db, query)).map(({ name }) => name);

async function unknownMeasures(db: Db, projectId: number, policy: Policy, metrics: string[]): Promise<Warning[]> {
  const warnings: Warning[] = [];
  for (const { metric, name, passRate, path } of policy.measures) {
    if (passRate || !metrics.includes(metric)) continue;
    const known = await namesFrom(
      db,
      sql`select distinct jsonb_object_keys(statistics -> 'metrics') as name from evaluation_run
          where project_id = ${projectId} and name = ${metric} and jsonb_typeof(statistics -> 'metrics') = 'object'`,
    );
    if (!known.includes(name))
      warnings.push([path, `${metric} has never reported the measure ${quoted(name)}.${didYouMean(name, known)}`]);
  }
  return warnings;
}

async function unknownLogged(db: Db, projectId: number, policy: Policy): Promise<Warning[]> {
  const named = Object.keys(policy.experiment_metrics ?? {}).filter((name) => !DERIVED.test(name));
  if (named.length === 0) return [];
  const known = await namesFrom(
    db,
    sql`select distinct metric.name from experiment_metric metric join experiment on id = experiment_id
        where project_id = ${projectId}`,
  );
  return named
    .filter((name) => !known.includes(name))
    .map((name) => [
      ['experiment_metrics', name],
      `no experiment has logged ${quoted(name)}.${didYouMean(name, known)}`,
    ]);
}

async function unknownFields(db: Db, projectId: number, { cluster_by, critical, groups }: Policy): Promise<Warning[]> {
  const items = sql`item_revision item where not item.archived
                    and item.dataset_id in (select id from dataset where project_id = ${projectId})`;
  const anyItem = async (condition: Sql): Promise<boolean> =>
    (await firstRow(db, sql`select true as found from ${items} and ${condition} limit 1`)) !== undefined;
  const valuesOf = (by: string): Promise<string[]> =>
    namesFrom(
      db,
      sql`select distinct name from (select item.metadata, item.tags from ${items} limit ${SEARCHED}) item,
          lateral (${namesOf(facetValue(by))}) names`,
    );
  const hasField = (by: string): Promise<boolean> => anyItem(sql`exists (${namesOf(facetValue(by))})`);
  const nearField = (by: string): Promise<string> => suggestFieldAmong(db, sql`${items} limit ${SEARCHED}`, by);
  const noField = async (by: string): Promise<string> =>
    by === 'tags' ? 'no item has a tag.' : `no item has the metadata field ${quoted(by)}.${await nearField(by)}`;

  const warnings: Warning[] = [];
  if (cluster_by !== undefined && !(await hasField(cluster_by)))
    warnings.push([['cluster_by'], await noField(cluster_by)]);
  if (critical) {
    const { by } = critical;
    const tagged = sql`exists (select from unnest(item.tags) tag where lower(tag) = lower(${by}))`;
    if (!(await anyItem(tagged)) && !(await hasField(by))) {
      const near = didYouMean(by, await valuesOf('tags')) || (await nearField(by));
      warnings.push([['critical', 'by'], `no item has the metadata field or the tag ${quoted(by)}.${near}`]);
    }
  }
  if (!groups) return warnings;
  const { by, overrides = {} } = groups;
  if (!(await hasField(by))) return [...warnings, [['groups', 'by'], await noField(by)]];
  for (const group of Object.keys(overrides)) {
    if (group === '(none)' || (await anyItem(sql`${group} in (${namesOf(facetValue(by))})`))) continue;
    const path = ['groups', 'overrides', group];
    const near = didYouMean(group, await valuesOf(by));
    warnings.push([path, `no item is in the group ${quoted(group)} of ${pathText(path.slice(0, 2))}.${near}`]);
  }
  return warnings;
}

export async function policyWarnings(db: Db, projectId: number, policy: Policy): Promise<string[]> {
  const metrics = await metricsOfProject(db, projectId);
  return [
    ...unknownMetrics(policy, metrics),
    ...(await unknownMeasures(db, projectId, policy, metrics)),
    ...(await unknownLogged(db, projectId, policy)),
    ...(await unknownFields(db, projectId, policy)),
  ].map(([path, cause]) => `${policy.placeOf(path)}: ${cause}`);
}
