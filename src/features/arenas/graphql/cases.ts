import { allOf, type Sql, sql } from '../../../db/sql.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { page } from '../../../graphql/paging.ts';
import { DatasetItem } from '../../datasets/graphql/item.ts';
import { type Item, positionOfKey } from '../../datasets/revisions.ts';
import { Output } from '../../experiments/graphql/output.ts';
import { joinItem } from '../../experiments/outputs.ts';
import { EvaluationResult } from '../../scoring/graphql/result.ts';
import { casesAt, firstExperimentOf, runOrderOf } from '../case-order.ts';
import { type CaseKey, loadCells, type StoredCell } from '../cells.ts';
import { accuracyRunOf } from '../measures.ts';
import { Arena } from './arena.ts';

const ArenaCell = builder.objectRef<StoredCell>('ArenaCell').implement({
  description: 'One model on one case in one trial.',
  fields: (t) => ({
    key: t.exposeString('key', { description: "The model's key." }),
    trial: t.exposeInt('trial'),
    output: t.field({ type: Output, resolve: (cell) => cell }),
    result: t.expose('result', { type: EvaluationResult, nullable: true }),
  }),
});

const ArenaCase = builder.objectRef<Item & CaseKey>('ArenaCase').implement({
  description: 'One case across the models.',
  fields: (t) => ({
    item: t.field({ type: DatasetItem, resolve: (item) => item }),
    cells: t.loadableList({
      type: ArenaCell,
      loaderOptions,
      load: (keys: CaseKey[], { db }) => loadCells(db, keys),
      resolve: (item): CaseKey => item,
    }),
  }),
});

const ArenaCaseConnection = connectionOf(ArenaCase, 'ArenaCase');

const ArenaCaseFilter = builder.inputType('ArenaCaseFilter', {
  description: 'A case must meet every condition that is given.',
  fields: (t) => ({
    itemKey: t.string(),
    tag: t.string(),
    flaky: t.boolean({ description: 'Some model both passed and failed it.' }),
    contested: t.boolean({ description: 'It was both passed and failed, by any models.' }),
    failed: t.boolean({ description: 'Some model failed it.' }),
  }),
});

/** A test on the passes and fails that the models got on the case `covered`. */
const verdicts = (arenaId: number, test: Sql): Sql => sql`exists (
  select from arena_entry entry cross join lateral (
    select passed from evaluation_result where run_id = ${accuracyRunOf(sql`entry.experiment_id`)} and position = covered.position and not missing offset 0
  ) result where arena_id = ${arenaId} ${test})`;

builder.prismaObjectField(Arena, 'cases', (t) =>
  t.field({
    type: ArenaCaseConnection,
    description: "Its cases, in the dataset's order.",
    args: {
      ...pageArgs(t.arg),
      filter: t.arg({ type: ArenaCaseFilter }),
      shuffled: t.arg.boolean({
        description: 'In the order that they run and count, if the arena has a `shuffleSeed`.',
      }),
    },
    async resolve({ id, datasetId, shuffleSeed }, { filter, shuffled, ...args }, context) {
      const order = shuffled && shuffleSeed !== null && (await runOrderOf(context.db, { id, shuffleSeed }));
      return page<Item & CaseKey>(context, args, {
        select: sql`item.*, ${id}::int as arena_id`,
        from: sql`${order ? casesAt(id, order.positions) : sql`experiment_item covered`} ${joinItem(datasetId)}`,
        where: allOf(
          sql`covered.experiment_id = ${firstExperimentOf(id)}`,
          filter?.itemKey != null && sql`covered.position = ${positionOfKey(datasetId, filter.itemKey)}`,
          filter?.tag != null && sql`${filter.tag} = any (item.tags)`,
          filter?.flaky != null &&
            sql`${verdicts(id, sql`group by entry.key having count(distinct passed) = 2`)} = ${filter.flaky}`,
          filter?.contested != null &&
            sql`${verdicts(id, sql`having count(distinct passed) = 2`)} = ${filter.contested}`,
          filter?.failed != null && sql`${verdicts(id, sql`and not passed`)} = ${filter.failed}`,
        ),
        parent: id,
        orderBy: [[order ? sql`listed.turn` : sql`covered.position`, 'int']],
      });
    },
  }),
);
