import { found } from '../../../base/errors.ts';
import type { Trace as TraceRow } from '../../../db/client.ts';
import { rows, sql } from '../../../db/sql.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import { pageArgs } from '../../../graphql/connections.ts';
import { Download, FileFormat } from '../../../graphql/file-types.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { SortDirection } from '../../../graphql/values.ts';
import { Project } from '../../projects/graphql.ts';
import { ScoreFilter } from '../../scores/graphql.ts';
import { linkToTraces, MAX_EXPORTED } from '../export-traces.ts';
import { tracesMatching } from '../filter.ts';
import { tracesTopic } from '../ingest.ts';
import { pageOfTraces } from '../listing.ts';
import { TraceSearch } from '../search/matching.ts';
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
    search: t.string({
      description:
        'Words that its name, input and output must have between them, in any order, letter case and accents; `leak*` is the start of a word. Or text in its name. Or its trace id, user or session, or the start of one. See `Project.searchIndex`.',
    }),
    model: t.string({ description: 'It called this model.' }),
    metadata: t.field({
      type: 'JSON',
      description:
        'Fields that its metadata must have. Single values are compared as text, and null means that it lacks the field.',
    }),
    from: t.field({ type: 'DateTime', description: 'It started then or later.' }),
    to: t.field({ type: 'DateTime', description: 'It started before then.' }),
    score: t.field({ type: ScoreFilter, description: 'It has such a score.' }),
  }),
});

const TraceSortField = builder.enumType('TraceSortField', {
  description: 'What to sort traces by. Traces that lack the figure come last, in either direction.',
  values: {
    START_TIME: {},
    DURATION: { description: 'Latency: `durationMs`.' },
    COST: { description: '`costUsd`, which leaves out unpriced calls.' },
    SCORE: { description: 'The mean of its current scores of one name, those of its spans too.' },
  },
});

const TraceOrder = builder.inputType('TraceOrder', {
  description: 'How to sort traces. Any order but by START_TIME reads every trace that meets the filter.',
  fields: (t) => ({
    field: t.field({ type: TraceSortField, required: true }),
    score: t.string({ description: "The score's name, when sorting by SCORE." }),
    direction: t.field({ type: SortDirection, required: true, defaultValue: 'DESC' }),
  }),
});

builder.prismaObjectFields(Project, (t) => ({
  trace: t.loadable({
    ...ownTrace,
    args: { traceId: t.arg.string({ required: true }) },
    resolve: ({ id }, { traceId }) => ({ projectId: id, traceId }),
  }),
  traces: t.field({
    type: TraceConnection,
    description: 'Latest start first, unless `orderBy` is given.',
    args: { ...pageArgs(t.arg), filter: t.arg({ type: TraceFilter }), orderBy: t.arg({ type: TraceOrder }) },
    resolve: ({ id }, { filter, orderBy, ...args }, context) =>
      pageOfTraces(context, args, { projectId: id, filter, orderBy }),
  }),
  exportTraces: t.field({
    type: Download,
    description: `A row for each trace that \`traces\` would list, with its input, output and scores. At most ${MAX_EXPORTED.toLocaleString('en-US')}.`,
    args: {
      format: t.arg({ type: FileFormat, required: true }),
      filter: t.arg({ type: TraceFilter }),
      orderBy: t.arg({ type: TraceOrder }),
    },
    resolve: ({ id, slug }, { format, filter, orderBy }, context) =>
      linkToTraces(context, `${slug}-traces`, format, { projectId: id, filter, orderBy }),
  }),
}));

builder.subscriptionField('traceReceived', (t) =>
  t.field({
    type: Trace,
    description: 'From now on, each trace when it is first seen, and again when it gains spans.',
    args: { projectId: t.arg.globalID({ for: Project, required: true }), filter: t.arg({ type: TraceFilter }) },
    async subscribe(_, args, { db, notifications }) {
      const { id: projectId } = found(await db.project.findUnique({ where: { id: idOf(args.projectId) } }), 'project');
      // A trace that has just arrived is not in the index of words yet.
      const search = args.filter?.search ? new TraceSearch(projectId, args.filter.search) : undefined;
      const others = tracesMatching(projectId, { ...args.filter, search: null });
      async function load(ids: number[]): Promise<TraceRow[]> {
        const traces = await rows<TraceRow>(
          db,
          sql`select * from trace where id = any (${ids}::bigint[]) and ${others} order by updated_at, id`,
        );
        return search ? search.among(db, traces) : traces;
      }
      return notifications.follow(db, { topic: tracesTopic(projectId), table: 'trace', projectId, load });
    },
    resolve: (trace: TraceRow) => trace,
  }),
);
