// Reads what a live interaction stands for: its own question and answer, a trace, a span or a session.
import { setTimeout as sleep } from 'node:timers/promises';
import { conflict, ExpectedError, limitExceeded, orRefusal } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { groupBy } from '../../base/lists.ts';
import type { Db, LiveInteraction, Trace } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import { liveSubjectOf, type OutputContent, type Subject, totalTokensOf } from '../../evaluation/sample.ts';
import { asText, type Span as SampleSpan, type ToolCall } from '../../plugin/index.ts';
import type { SpansOfOutput } from '../scoring/score-chunk.ts';
import {
  findTraces,
  loadContents,
  loadToolCallsIn,
  outputOfTrace,
  type Span,
  type TraceContent,
} from '../traces/contents.ts';
import { contentOf } from '../traces/conventions/content.ts';
import type { SpanOutline } from '../traces/model-calls.ts';
import { summarise } from '../traces/summary.ts';
import { answerIn, questionIn } from './conversation.ts';
import type { InteractionContent, Turn } from './interactions.ts';

const MAX_SESSION_TRACES = 1_000;
const MAX_SPANS = 10_000;
/** OpenTelemetry's exporters send their spans every 5 seconds, so a trace often arrives after its output. */
const WAIT_FOR_TRACE_MS = 10_000;
const POLL_MS = 250;

/** A trace, or the part of one that is a span and all below it. Such a part has its own `spanIds` and `toolCalls`. */
type Source = Trace & { spanIds?: string[]; toolCalls?: ToolCall[] };

/** `content` is what the interaction shows, so that a reviewer sees what the evaluators saw. */
type Reading = { subject: Subject; content: InteractionContent };

async function sourceOfSpan(db: Db, trace: Trace, spanId: string | null): Promise<Source[]> {
  const outlines = await rows<SpanOutline>(
    db,
    sql`select span_id, parent_span_id, name, kind, status, start_ms, duration_ms, model, input_tokens, output_tokens, cost_usd, facts
        from span where trace_row_id = ${trace.id} order by start_ms, span_id`,
  );
  const top = outlines.find((span) => span.spanId === spanId);
  if (!top) return [];
  const children = groupBy(outlines, ({ parentSpanId }) => parentSpanId);
  const inside = new Set([top]);
  for (const span of inside) for (const child of children.get(span.spanId) ?? []) inside.add(child);
  const spans = outlines.flatMap((span) =>
    span === top ? { ...top, parentSpanId: null } : inside.has(span) ? span : [],
  );
  const { tags, metadata, requests } = trace;
  const spanIds = spans.map((span) => span.spanId);
  const toolCalls = await loadToolCallsIn(db, trace.id, spanIds);
  return [{ ...trace, ...summarise(spans), tags, metadata, requests, spanIds, toolCalls }];
}

/** Oldest first. There are none once retention has removed them. */
async function sourcesOf(db: Db, interaction: LiveInteraction, trace?: Trace | null): Promise<Source[]> {
  const { subject, projectId, spanId, sessionId } = interaction;
  if (subject !== 'SESSION') return !trace ? [] : subject === 'SPAN' ? sourceOfSpan(db, trace, spanId) : [trace];
  const traces = await rows<Trace>(
    db,
    sql`select * from trace where (project_id, session_id) = (${projectId}, ${sessionId})
        order by start_time, id limit ${MAX_SESSION_TRACES + 1}`,
  );
  if (traces.length <= MAX_SESSION_TRACES) return traces;
  throw limitExceeded(`The session has more than ${MAX_SESSION_TRACES} traces, which is the most that can be scored.`);
}

async function spansOf(db: Db, sources: Source[]): Promise<SampleSpan[] | undefined> {
  const count = sources.reduce((sum, { spanCount }) => sum + spanCount, 0);
  if (count > MAX_SPANS)
    throw limitExceeded(`It has ${count} spans, and an evaluator can be given at most ${MAX_SPANS}.`);
  const spans: SampleSpan[] = [];
  for (const { id, traceId, spanIds = null } of sources) {
    const stored = await rows<Span>(
      db,
      sql`select * from span where trace_row_id = ${id} and coalesce(span_id = any (${spanIds}::text[]), true)
          order by start_ms, span_id`,
    );
    for (const { spanId, parentSpanId, name, kind, status, startMs, durationMs, model, attributes, events } of stored)
      spans.push({
        ...{ traceId, spanId, name, kind, status, startMs, durationMs, attributes },
        parentSpanId: parentSpanId ?? undefined,
        model: model ?? undefined,
        input: contentOf({ attributes, events }, 'input'),
        output: contentOf({ attributes, events }, 'output'),
      });
  }
  return spans.length > 0 ? spans : undefined;
}

/** The spans of an experiment's output: its own span and those below it or, if it names none, its whole trace. */
export const spansOfOutput: SpansOfOutput = async (db, projectId, { traceId, spanId, recordedAt }) => {
  if (traceId === null || recordedAt === null) return undefined;
  do {
    const [trace] = await findTraces(db, [{ projectId, traceId }]);
    // A span is sent when it ends, so those below it have normally arrived before it.
    const whole = trace?.rootSpanId ? [trace] : [];
    const sources = trace && spanId ? await sourceOfSpan(db, trace, spanId.toLowerCase()) : whole;
    if (sources.length > 0) return spansOf(db, sources);
  } while (Date.now() < recordedAt.getTime() + WAIT_FOR_TRACE_MS && (await sleep(POLL_MS, true)));
  throw conflict(
    `The spans of its trace ${traceId} have not arrived, or were deleted. Send them, then retry the run's errors.`,
  );
};

type Measure = 'latencyMs' | 'inputTokens' | 'outputTokens' | 'costUsd';
type TraceTurn = { trace: Source; content: TraceContent };

/** Unknown if a turn that called a model does not say, because a total that is too low would pass a limit. */
function totalOf(turns: TraceTurn[], measure: Measure): number | null {
  const amounts = turns.flatMap(
    ({ trace, content }) => outputOfTrace(trace, content)[measure] ?? (trace.modelCalls > 0 ? Number.NaN : []),
  );
  return amounts.length === 0 || amounts.some(Number.isNaN) ? null : amounts.reduce((sum, amount) => sum + amount);
}

/** A value in which no question or answer was found keeps its structure. */
const textOrValue = (text: string, value: Json | undefined): Json | undefined =>
  !text.trim() ? undefined : text === asText(value ?? undefined) ? value : text;

/** A session is its last turn, with the earlier ones as history, and with the tool calls, time and cost of them all. */
export function readTurns(key: string, earlier: TraceTurn[], last: TraceTurn): Reading {
  const turns = [...earlier, last];
  const said = earlier.flatMap(({ content }): Turn[] => [
    { role: 'user', content: questionIn(content.input).question },
    { role: 'assistant', content: answerIn(content.output) },
  ]);
  const opening = questionIn(turns.find(({ content }) => content.input != null)?.content.input).history ?? [];
  const before = [...opening, ...said.filter(({ content }) => content.trim())];
  const history = before.length > 0 ? before : null;
  const { question } = questionIn(last.content.input);
  const answer = answerIn(last.content.output);
  const toolCalls = turns.flatMap(({ trace, content }) => trace.toolCalls ?? content.toolCalls ?? []);
  const output: OutputContent = {
    ...outputOfTrace(last.trace, last.content),
    output: textOrValue(answer, last.content.output),
    toolCalls: toolCalls.length > 0 ? toolCalls : null,
    latencyMs: totalOf(turns, 'latencyMs'),
    inputTokens: totalOf(turns, 'inputTokens'),
    outputTokens: totalOf(turns, 'outputTokens'),
    costUsd: totalOf(turns, 'costUsd'),
  };
  const input = history ? { history, question } : textOrValue(question, last.content.input);
  const { tags, metadata } = last.trace;
  const figures = { latency_ms: output.latencyMs, cost_usd: output.costUsd, total_tokens: totalTokensOf(output) };
  return {
    subject: liveSubjectOf({ key, input, tags, metadata: isObject(metadata) ? metadata : {} }, output),
    content: {
      ...{ question, answer, history },
      documents: output.documents ?? null,
      toolCalls: output.toolCalls,
      metadata: { ...output.metadata, ...figures } as JsonObject,
    },
  };
}

/** An interaction that was submitted states its latency, cost and tokens in its metadata. */
function readInteraction(interaction: LiveInteraction): Reading {
  const content = interaction as InteractionContent;
  const { question, answer, history, documents, toolCalls } = content;
  const metadata = isObject(content.metadata) ? content.metadata : {};
  const amount = (value: Json | undefined): number | null => (typeof value === 'number' ? value : null);
  const subject = liveSubjectOf(
    { key: interaction.key, input: history ? { history, question } : question || null, metadata },
    {
      ...{ documents, toolCalls, metadata },
      output: answer || null,
      latencyMs: amount(metadata.latency_ms),
      costUsd: amount(metadata.cost_usd),
      totalTokens: amount(metadata.total_tokens),
    },
  );
  return { subject, content };
}

/** Gives a reading for each interaction. One whose traces are gone is read as it was stored. */
export async function readSubjects(
  db: Db,
  interactions: LiveInteraction[],
): Promise<(Reading & { interaction: LiveInteraction })[]> {
  const traces = await findTraces(db, interactions);
  const found = await Promise.all(interactions.map((one, at) => orRefusal(() => sourcesOf(db, one, traces[at]))));
  const sources = found.map((some) => (some instanceof ExpectedError ? [] : some));
  const toRead = interactions.flatMap(({ subject }, at) => (subject === 'INTERACTION' ? [] : (sources[at] ?? [])));
  const contents = toRead.length > 0 ? await loadContents(db, toRead) : [];
  const turnOf = new Map(toRead.map((trace, at) => [trace, { trace, content: contents[at] ?? {} }]));
  return interactions.map((interaction, at) => {
    const own = sources[at] ?? [];
    const turns = own.flatMap((source) => turnOf.get(source) ?? []);
    // A session may end with a trace that is no turn of the conversation, such as one that stores a rating.
    const [last] = turns.splice(
      turns.findLastIndex(({ content }) => (content.input ?? content.output) != null),
      1,
    );
    const { subject, content } = last ? readTurns(interaction.key, turns, last) : readInteraction(interaction);
    const refusal = found[at];
    const error = refusal instanceof ExpectedError ? refusal.message : undefined;
    return { interaction, content, subject: { ...subject, error, loadSpans: () => spansOf(db, own) } };
  });
}
