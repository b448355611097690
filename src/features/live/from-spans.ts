// Live rules that score chosen spans.
import { groupBy } from '../../base/lists.ts';
import type { Db, LiveRule, SpanKind, SpanStatus, Trace } from '../../db/client.ts';
import { allOf, containing, rowsForEach, type Sql, sql } from '../../db/sql.ts';
import { type Taken, takeForRules } from './requests.ts';
import { isInSample, matchTraces, type Note, outsideSample } from './rules.ts';

const MAX_SPANS_TAKEN = 1_000;

export type SpanTraits = {
  name?: string | null;
  search?: string | null;
  kind?: SpanKind[] | null;
  status?: SpanStatus[] | null;
  model?: string | null;
  minDurationMs?: number | null;
};

/** Conditions on the table `span`. */
export const spansWith = ({ name, search, kind, status, model, minDurationMs }: SpanTraits): Sql =>
  allOf(
    name != null && sql`name = ${name}`,
    search && sql`name ilike ${containing(search)}`,
    kind && sql`kind::text = any (${kind}::text[])`,
    status && sql`status::text = any (${status}::text[])`,
    model != null && sql`model = ${model}`,
    minDurationMs != null && sql`duration_ms >= ${minDurationMs}::float8`,
  );

interface MatchedSpan {
  spanId: string;
  parentSpanId: string | null;
  /** The size of its events, which log records add to. */
  logged: number;
  /** For each rule, whether the span meets its span filter. */
  matches: boolean[];
}

function readSpans(db: Db, rules: LiveRule[], traces: Trace[]): Promise<MatchedSpan[][]> {
  const matches = rules
    .map(({ spanFilter }) => sql`coalesce(${spansWith(spanFilter as SpanTraits)}, false)`)
    .reduce((all, one) => sql`${all}, ${one}`);
  return rowsForEach<MatchedSpan>(
    db,
    traces.map(({ id, logCharacters }) => ({ id, hasLogs: logCharacters > 0 })),
    'id bigint, "hasLogs" bool',
    sql`select span_id, parent_span_id, array[${matches}] as matches,
          case when k."hasLogs" and json_array_length(events) > 0 then length(events::text) else 0 end as logged
        from span where trace_row_id = k.id order by start_ms, span_id`,
  );
}

/** Spans and log records are only ever added, so what is below a span has changed exactly when these counts have. */
function fingerprintOf(top: MatchedSpan, children: Map<string | null, MatchedSpan[]>): string {
  const inside = new Set([top]);
  for (const span of inside) for (const child of children.get(span.spanId) ?? []) inside.add(child);
  return `${inside.size} ${[...inside].reduce((sum, { logged }) => sum + logged, 0)}`;
}

/** Queues each span that a rule chooses, unless it was queued before and nothing has arrived below it since. */
export async function captureSpans(tx: Db, projectId: number, rules: LiveRule[], traces: Trace[]): Promise<Note[]> {
  if (rules.length === 0) return [];
  const rulesFor = await matchTraces(
    tx,
    rules,
    traces.map(({ id }) => id),
  );
  const sampling = ({ id, traceId }: Trace): LiveRule[] => rulesFor(id).filter((rule) => isInSample(rule, traceId));
  const notes = traces.flatMap((trace): Note[] => {
    const [matched] = rulesFor(trace.id);
    return matched && sampling(trace).length === 0
      ? [{ trace, text: outsideSample('For its spans, it', matched) }]
      : [];
  });

  const sampled = traces.filter((trace) => sampling(trace).length > 0);
  const spansOfEach = await readSpans(tx, rules, sampled);
  const taken = sampled.flatMap((trace, at) => {
    const spans = spansOfEach[at] ?? [];
    const applying = new Set(sampling(trace));
    const chosen = spans.flatMap((span) => {
      const rule = rules.find((one, place) => applying.has(one) && span.matches[place]);
      return rule ? { span, rule } : [];
    });
    if (chosen.length > MAX_SPANS_TAKEN) {
      const text = `Live rules choose ${chosen.length} of its spans, and only the first ${MAX_SPANS_TAKEN} are scored.`;
      notes.push({ trace, text });
    }
    const children = groupBy(spans, ({ parentSpanId }) => parentSpanId);
    return chosen.slice(0, MAX_SPANS_TAKEN).map(
      ({ span, rule }): Taken => ({
        subject: 'SPAN',
        traceId: trace.traceId,
        spanId: span.spanId,
        metricsSetId: rule.metricsSetId,
        fingerprint: fingerprintOf(span, children),
      }),
    );
  });
  await takeForRules(tx, projectId, taken);
  return notes;
}
