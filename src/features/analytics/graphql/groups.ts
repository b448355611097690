import type { GraphQLResolveInfo } from 'graphql/index.js';
import { MAX_GROUPINGS } from '../../../base/group-fields.ts';
import type { Db } from '../../../db/client.ts';
import { allOf, type Sql, sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { selectionOf } from '../../../graphql/selection.ts';
import { SortDirection } from '../../../graphql/values.ts';
import { Project } from '../../projects/graphql.ts';
import { tracesMatching } from '../../traces/filter.ts';
import { TraceFilter } from '../../traces/graphql/lists.ts';
import { SpanKind, SpanStatus } from '../../traces/graphql/span.ts';
import { type GroupRequest, listGroups } from '../groups.ts';
import { periodOf, spanKeys, startOf, traceKeys } from '../keys.ts';
import { GROUP_FIGURES } from '../order.ts';
import { SPAN_START, spanParts, traceParts } from '../parts.ts';
import { rolledUpParts } from '../rollups/read.ts';
import { groupType, PERCENTILE_FIELDS } from './figures.ts';

const SHARED_FIELDS = {
  MINUTE: {},
  HOUR: {},
  DAY: {},
  WEEK: { description: 'From Monday, whose date is the key.' },
  MONTH: {},
  NAME: {},
  STATUS: {},
  USER: {},
  SESSION: {},
  ENVIRONMENT: {},
  RELEASE: {},
  TAG: { description: 'A trace counts under each of its tags.' },
  METADATA: { description: "One top-level key of the trace's metadata. A value that is not text is given as JSON." },
} as const;

const TraceField = builder.enumType('TraceField', {
  description: 'What traces can be grouped by. A unit of time goes by their start.',
  values: {
    ...SHARED_FIELDS,
    MODEL: {
      description:
        "A trace counts under each model that it called, with its whole duration, status and scores. Calls, tokens and cost are that model's own.",
    },
  },
});

const SpanField = builder.enumType('SpanField', {
  description:
    "What spans can be grouped by. The time, name, status, model, kind and tool are the span's own, and the rest its trace's.",
  values: {
    ...SHARED_FIELDS,
    MODEL: {},
    KIND: {},
    TOOL: { description: "The tool's name. Null for a span of another kind." },
    TRACE_NAME: {},
  },
});

const KEY = { description: 'Which key, when the field is METADATA.' };

const TraceGrouping = builder.inputType('TraceGrouping', {
  description: 'One field to group traces by.',
  fields: (t) => ({ field: t.field({ type: TraceField, required: true }), key: t.string(KEY) }),
});

const SpanGrouping = builder.inputType('SpanGrouping', {
  description: 'One field to group spans by.',
  fields: (t) => ({ field: t.field({ type: SpanField, required: true }), key: t.string(KEY) }),
});

const SpanFilter = builder.inputType('SpanFilter', {
  description: 'A span must meet every condition that is given.',
  fields: (t) => ({
    name: t.string(),
    model: t.string(),
    kind: t.field({ type: [SpanKind], description: 'Any of these.' }),
    status: t.field({ type: [SpanStatus], description: 'Any of these.' }),
  }),
});

const GroupFigure = builder.enumType('GroupFigure', {
  description: 'What groups can be sorted by.',
  values: GROUP_FIGURES,
});

export const GroupOrder = builder.inputType('GroupOrder', {
  description: 'Groups that lack the figure come last, in either direction.',
  fields: (t) => ({
    figure: t.field({ type: GroupFigure, required: true }),
    score: t.string({ description: "The score's name, when the figure is a score's." }),
    direction: t.field({ type: SortDirection, required: true, defaultValue: 'DESC' }),
  }),
});

const TraceGroupConnection = connectionOf(
  groupType('TraceGroup', 'The traces that share their keys. Its scores include those of their spans.'),
  'TraceGroup',
);

const SpanGroupConnection = connectionOf(
  groupType(
    'SpanGroup',
    'The spans that share their keys. A span that repeats or adds up the usage of others counts, but adds no tokens or cost.',
  ),
  'SpanGroup',
);

const spansMatching = ({ name, model, kind, status }: typeof SpanFilter.$inferInput): Sql =>
  allOf(
    name != null && sql`span.name = ${name}`,
    model != null && sql`span.model = ${model}`,
    kind && sql`span.kind = any (${kind}::text[]::span_kind[])`,
    status && sql`span.status = any (${status}::text[]::span_status[])`,
  );

const tracesOf = (projectId: number, filter: typeof TraceFilter.$inferInput | null | undefined): Sql =>
  sql`(select * from trace where ${tracesMatching(projectId, filter)}) trace`;

function figuresAsked(info: GraphQLResolveInfo): Pick<GroupRequest, 'percentiles' | 'scores'> {
  const selection = selectionOf(info);
  return {
    percentiles: selection.has(...PERCENTILE_FIELDS),
    scores: selection.has('scores') ? 'all' : selection.argumentsOf('score', 'name').map(String),
  };
}

builder.prismaObjectFields(Project, (t) => {
  const by = {
    required: true,
    description: `Up to ${MAX_GROUPINGS} fields. With none, all are in one group.`,
  } as const;
  const sharedArgs = {
    ...pageArgs(t.arg),
    timeZone: t.arg.string({ required: true, defaultValue: 'UTC', description: 'An IANA name, such as Europe/Paris.' }),
    orderBy: t.arg({
      type: GroupOrder,
      description: 'By default the oldest period comes first, then the largest group.',
    }),
  };
  return {
    traceGroups: t.field({
      type: TraceGroupConnection,
      description: 'Traces grouped by some fields, with the figures of each group. Empty groups are left out.',
      args: {
        ...sharedArgs,
        by: t.arg({ type: [TraceGrouping], ...by }),
        filter: t.arg({ type: TraceFilter }),
        exact: t.arg.boolean({
          required: true,
          defaultValue: false,
          description: 'Reads every trace and no rollup, so that percentiles are exact too.',
        }),
      },
      resolve({ id }, args, context, info) {
        const traces = tracesOf(id, args.filter);
        const keys = traceKeys(args.by, startOf(periodOf(args.by, args.timeZone), sql`trace.start_time`));
        async function partsIn(db: Db) {
          const parts = args.exact ? undefined : await rolledUpParts(db, id, args);
          return { parts: parts ?? traceParts(traces, keys), rolledUp: Boolean(parts) };
        }
        return listGroups(context, { ...args, ...figuresAsked(info), projectId: id, traces, partsIn });
      },
    }),
    spanGroups: t.field({
      type: SpanGroupConnection,
      description: 'Spans grouped by some fields. It reads every span of the traces, so give `filter` a window.',
      args: {
        ...sharedArgs,
        by: t.arg({ type: [SpanGrouping], ...by }),
        filter: t.arg({ type: TraceFilter, description: 'The traces whose spans are read.' }),
        spans: t.arg({ type: SpanFilter, description: 'Which of their spans count.' }),
      },
      resolve({ id }, args, context, info) {
        const traces = tracesOf(id, args.filter);
        const keys = spanKeys(args.by, startOf(periodOf(args.by, args.timeZone), SPAN_START));
        const partsIn = async () => ({
          parts: spanParts(traces, spansMatching(args.spans ?? {}), keys),
          rolledUp: false,
        });
        return listGroups(context, { ...args, ...figuresAsked(info), projectId: id, traces, partsIn });
      },
    }),
  };
});
