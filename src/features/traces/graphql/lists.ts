import { found } from '../../../base/errors.ts';
import type { Trace as TraceRow } from '../../../db/client.ts';
import { allOf, rows, type Sql, sql } from '../../../db/sql.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import { pageArgs } from '../../../graphql/connections.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { page } from '../../../graphql/paging.ts';
import { Project } from '../../projects/graphql.ts';
import { ScoreFilter, scoresMatching } from '../../scores/graphql.ts';
import { tracesWith } from '../filter.ts';
import { tracesTopic } from '../ingest.ts';
import { SpanStatus } from './span.ts';
import { ownTrace, Trace, TraceConnection } from './trace.ts';

export const traitFields = (t: InputFields) => ({
  name: t.string(),
  search: t.string({ description: 'Text in its name, or its whole trace id.' }),
  status: t.field({ type: [SpanStatus], description: 'Any of these.' }),
  environment: t.string(),
  release: t.string(),
  userId: t.string(),
  sessionId: t.string(),
  tags: t.stringList({ description: 'All of these.' }),
  minDurationMs: t.float(),
});

export const TraceFilter = builder.inputType('TraceFilter', {
  description: 'A trace must meet every condition that is given.',
  fields: (t) => ({
    ...traitFields(t),
    from: t.field({ type: 'DateTime', description: 'It started then or later.' }),
    to: t.field({ type: 'DateTime', description: 'It started before then.' }),
    score: t.field({ type: ScoreFilter, description: 'It has such a score.' }),
  }),
});

export const tracesMatching = (projectId: number, filter: typeof TraceFilter.$inferInput | null | undefined): Sql =>
  allOf(
    sql`trace.project_id = ${projectId}`,
    // A trace whose logs came first has a row before it has a span.
    sql`trace.span_count > 0`,
    tracesWith(filter ?? {}),
    filter?.from && sql`trace.start_time >= ${filter.from}`,
    filter?.to && sql`trace.start_time < ${filter.to}`,
    filter?.score &&
      sql`exists (select from score where (score.project_id, score.trace_id) = (trace.project_id, trace.trace_id) and ${scoresMatching(filter.score)})`,
  );

builder.prismaObjectFields(Project, (t) => ({
  trace: t.loadable({
    ...ownTrace,
    args: { traceId: t.arg.string({ required: true }) },
    resolve: ({ id }, { traceId }) => ({ projectId: id, traceId }),
  }),
  traces: t.field({
    type: TraceConnection,
    description: 'Latest start first.',
    args: { ...pageArgs(t.arg), filter: t.arg({ type: TraceFilter }) },
    resolve: ({ id }, { filter, ...args }, context) =>
      page<TraceRow>(context, args, {
        select: sql`*`,
        from: sql`trace`,
        where: tracesMatching(id, filter),
        parent: id,
        orderBy: [
          [sql`start_time`, 'timestamptz'],
          [sql`id`, 'int'],
        ],
        descending: true,
      }),
  }),
}));

builder.subscriptionField('traceReceived', (t) =>
  t.field({
    type: Trace,
    description: 'From now on, each trace when it is first seen, and again when it gains spans.',
    args: { projectId: t.arg.globalID({ for: Project, required: true }), filter: t.arg({ type: TraceFilter }) },
    async subscribe(_, args, { db, notifications }) {
      const { id: projectId } = found(await db.project.findUnique({ where: { id: idOf(args.projectId) } }), 'project');
      const load = (ids: number[]) =>
        rows<TraceRow>(
          db,
          sql`select * from trace where id = any (${ids}::int[]) and ${tracesMatching(projectId, args.filter)} order by updated_at, id`,
        );
      return notifications.follow(db, { topic: tracesTopic(projectId), table: 'trace', projectId, load });
    },
    resolve: (trace: TraceRow) => trace,
  }),
);
