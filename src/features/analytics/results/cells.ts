// Deals experiments' items into groups. A cell is one item of one experiment in one group.

import { allOf, empty, join, raw, type Sql, sql } from '../../../db/sql.ts';
import { type ItemFilter, itemsMatching, metadataField, namesOf } from '../../datasets/item-filter.ts';
import { joinItem } from '../../experiments/outputs.ts';
import { stopInForce } from '../../experiments/stopped.ts';
import { type Grouping, isTimeUnit, periodOf, startOf, type TimeUnit } from '../keys.ts';

const settingAt = (column: string, ...path: string[]): Sql => {
  const value = sql`${raw(`experiment.${column}`)} #> ${path}::text[]`;
  return sql`case when json_typeof(${value}) = 'string' then ${value} #>> '{}' end`;
};

const OF_EXPERIMENT = {
  EXPERIMENT: sql`experiment.name`,
  DATASET: sql`(select name from dataset where id = experiment.dataset_id)`,
  APP_CONFIG: sql`(select name || '@' || version from app_config where id = experiment.app_config_id)`,
  MODEL: sql`coalesce(
    (select model from arena_entry where experiment_id = experiment.id), ${settingAt('parameters', 'model')},
    ${settingAt('model_config', 'model')}, ${settingAt('model_config', 'model', 'name')},
    ${settingAt('model_config', 'model', 'model')})`,
  BRANCH: sql`experiment.git_branch`,
  VERSION_LABEL: sql`experiment.version_label`,
};

const OF_ITEM = {
  ITEM: () => sql`select item.key as name`,
  TAG: () => sql`select distinct unnest(item.tags) as name`,
  METADATA: ({ key }: Grouping) => namesOf(metadataField(key ?? '')),
};

export type ResultField = TimeUnit | keyof typeof OF_EXPERIMENT | keyof typeof OF_ITEM;

const isOfItem = (field: string): field is keyof typeof OF_ITEM => field in OF_ITEM;

export const groupsBy = (by: Grouping[], ...fields: ResultField[]): boolean =>
  by.some(({ field }) => fields.some((each) => each === field));

/** An item whose tasks an early stop left out has no outputs, and none of them has failed. */
const wasRun = sql`not experiment.tasks_stopped
  or (select true from output where (experiment_id, position) = (experiment.id, covered.position) limit 1) is not null`;

export interface CellRequest {
  by: Grouping<ResultField>[];
  timeZone: string;
  items: ItemFilter & { itemKey?: string | null };
}

/**
 * A query of the cells of `experimentIds`. Names repeat among experiments, and keys among datasets, so the `group_…_id`
 * columns tell groups apart too; they are 0 where they do not. `unit` is what an interval takes to be independent.
 */
export function cellsOf(experimentIds: number[], { by, timeZone, items }: CellRequest): Sql {
  const fields = by.flatMap(({ field, key }) => (isTimeUnit(field) ? [] : [{ field, key }]));
  const ofExperiment = fields.map(({ field }) => (isOfItem(field) ? sql`null` : OF_EXPERIMENT[field]));
  const ofItem = fields.flatMap(({ field, key }, at) =>
    isOfItem(field) ? sql`left join lateral (${OF_ITEM[field]({ field, key })}) ${raw(`key${at}`)} on true` : [],
  );
  const keys = fields.map(({ field }, at) => raw(isOfItem(field) ? `key${at}.name` : `experiment.keys[${at + 1}]`));
  const textArray = (values: Sql[]): Sql => sql`array[${values.length > 0 ? join(values) : empty}]::text[]`;
  const idIf = (column: string, ...those: ResultField[]): Sql => raw(groupsBy(by, ...those) ? column : '0');
  const byItem = groupsBy(by, 'ITEM');
  const readsItems = ofItem.length > 0 || Object.values(items).some((condition) => condition != null);
  return sql`
    select experiment.start, ${textArray(keys)} collate "C" as keys,
      ${idIf('experiment.dataset_id', 'DATASET', 'EXPERIMENT', 'ITEM')} as group_dataset_id,
      ${idIf('experiment.id', 'EXPERIMENT')} as group_experiment_id,
      ${idIf('coalesce(experiment.app_config_id, 0)', 'APP_CONFIG')} as group_app_config_id,
      covered.experiment_id, covered.position, covered.since, experiment.trials, experiment.stopped, experiment.tasks_stopped,
      ${
        byItem
          ? sql`experiment.id::bigint as unit, 1::float8 as weight, item.content_hash`
          : sql`(experiment.dataset_id::bigint << 32) + covered.position as unit, covered.weight, null::text as content_hash`
      }
    from (
      select id, dataset_id, app_config_id, trials, ${textArray(ofExperiment)} as keys,
        ${startOf(periodOf(by, timeZone), sql`created_at`)} as start,
        stop.follows is not null as stopped, stop.follows is true as tasks_stopped
      from experiment left join lateral (
        select follows from early_stop where experiment.early_stop_id is not null and id = ${stopInForce(sql`experiment.id`)}
      ) stop on true where id = any (${experimentIds}::int[]) offset 0
    ) experiment
    cross join lateral (select * from experiment_item where experiment_id = experiment.id offset 0) covered
    ${readsItems ? joinItem(sql`experiment.dataset_id`) : empty} ${ofItem.length > 0 ? join(ofItem, ' ') : empty}
    where ${allOf(wasRun, itemsMatching(items), items.itemKey != null && sql`item.key = ${items.itemKey}`)}`;
}
