// The schema's choices for groups of traces and spans, which the command and the dashboard both offer.
import type { SchemaType } from './graphql.ts';

export const MAX_GROUPINGS = 5;

export const TIME_FIELDS = ['MINUTE', 'HOUR', 'DAY', 'WEEK', 'MONTH'] as const;

export const TRACE_FIELDS = [
  ...TIME_FIELDS,
  ...(['NAME', 'MODEL', 'USER', 'SESSION', 'ENVIRONMENT', 'RELEASE', 'STATUS', 'TAG', 'METADATA'] as const),
] satisfies SchemaType<'TraceField'>[];

export const SPAN_FIELDS = [
  ...TRACE_FIELDS,
  ...(['TOOL', 'KIND', 'TRACE_NAME'] as const),
] satisfies SchemaType<'SpanField'>[];

export const GROUP_FIGURES = [
  'TIME',
  'COUNT',
  'ERRORS',
  'ERROR_RATE',
  'MEAN_DURATION',
  'P50_DURATION',
  'P90_DURATION',
  'P95_DURATION',
  'P99_DURATION',
  'MODEL_CALLS',
  'INPUT_TOKENS',
  'OUTPUT_TOKENS',
  'TOTAL_TOKENS',
  'COST',
  'SCORE_MEAN',
  'SCORE_PASS_RATE',
  'SCORE_COUNT',
] satisfies SchemaType<'GroupFigure'>[];
