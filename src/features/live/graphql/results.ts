import type { LiveInteraction as Interaction, Score as Row } from '../../../db/client.ts';
import { type Sql, sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import type { Context } from '../../../graphql/context.ts';
import { Score } from '../../scores/graphql.ts';
import { ResultStatus } from '../../scoring/graphql/result.ts';
import { outcomeOf, reasonsOf, UNAVAILABLE } from '../results.ts';

export const LiveResult = builder.objectRef<Row>('LiveResult').implement({
  description: 'What one entry of the metrics set made of a live interaction: a score, a skip or an error.',
  fields: (t) => ({
    name: t.exposeString('name'),
    status: t.expose('status', { type: ResultStatus }),
    explanation: t.exposeString('explanation', { nullable: true, description: 'Why this score, skip or error.' }),
    score: t.field({
      type: Score,
      nullable: true,
      description: 'Null unless the status is SCORED.',
      resolve: (row) => (row.status === 'SCORED' ? row : null),
    }),
  }),
});

const UnscoredStatus = builder.enumType('UnscoredStatus', {
  description: 'Why a metric gave no score.',
  values: {
    SKIPPED: { description: 'The evaluator does not apply.' },
    UNAVAILABLE: { description: 'The evaluator could not run, as when no judge is configured.' },
    ERROR: { description: 'The evaluator failed.' },
  },
});

export const UnscoredMetric = builder.objectRef<Row>('UnscoredMetric').implement({
  description: 'An entry of the metrics set that gave no score.',
  fields: (t) => ({
    name: t.exposeString('name'),
    status: t.field({
      type: UnscoredStatus,
      resolve: ({ status, label }) => (status === 'SKIPPED' ? status : label === UNAVAILABLE ? 'UNAVAILABLE' : 'ERROR'),
    }),
    reason: t.string({ resolve: ({ explanation }) => explanation ?? '' }),
  }),
});

export const onInteraction = (id: number): Sql =>
  sql`(project_id, interaction_key) = (select project_id, key from live_interaction where id = ${id})`;

/** Whether the interaction `live` has a result of one of these statuses. */
export const hasResult = (...statuses: Row['status'][]): Sql =>
  sql`exists (select from score where (score.project_id, interaction_key) = (live.project_id, live.key)
    and status::text = any (${statuses}::text[]))`;

export const IS_UNSCORED = sql`(live.judge_status <> 'SCORED' or ${hasResult('ERROR', 'SKIPPED')})`;

export const UNSCORED_SHOWN = 20;

/** Those of the chosen interactions that wait, or have an error or a skip. */
export const unscoredAmong = (chosen: Sql): Sql =>
  sql`select * from live_interaction live where ${chosen} and ${IS_UNSCORED}
      order by ${hasResult('ERROR')} desc, id limit ${UNSCORED_SHOWN}`;

/** The scores by name, and then the skips and errors in the order of the metrics set. */
export const resultsOf = ({ batch }: Context, { id }: Interaction): Promise<Row[]> =>
  batch<Row>(sql`
    select * from score where ${onInteraction(id)} and source = 'EVALUATOR' and (current_key is not null or status <> 'SCORED')
    order by case when status = 'SCORED' then name end nulls last, id`);

export async function whyNotScored(context: Context, interaction: Interaction): Promise<string | null> {
  const results = await resultsOf(context, interaction);
  if (results.some(({ status }) => status === 'SCORED')) return null;
  if (interaction.judgeStatus === 'PENDING') return 'It is waiting for a worker.';
  if (interaction.judgeStatus === 'RUNNING') return 'It is being scored, or waiting for a model to come back.';
  const { error, warning } = outcomeOf(results);
  return error ?? (reasonsOf(results) || warning) ?? null;
}
