// Reads what a live interaction stands for: its own question and answer, a trace, a span or a session.
import { conflict, ExpectedError, limitExceeded, orRefusal } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import type { Db, LiveInteraction, Trace } from '../../db/client.ts';
import { liveSubjectOf, type OutputContent, type Subject, totalTokensOf } from '../../evaluation/sample.ts';
import { conversationIn } from '../../formats/messages/read.ts';
import { toolCallsOf } from '../../formats/messages/transcript.ts';
import { asText, type ChatMessage, type ToolCall } from '../../plugin/index.ts';
import { findTraces, loadContents, outputOfTrace, type TraceContent } from '../traces/contents.ts';
import { answerIn, questionIn } from '../traces/conversation.ts';
import { MAX_SESSION_TRACES, tracesOfSession } from '../traces/sessions.ts';
import { type Source, showReplies, sourceOfSpan, spansOf, transcriptOf } from '../traces/sources.ts';
import type { InteractionContent, Turn } from './interactions.ts';

/** What it takes to read a subject. It need not have been stored as an interaction. */
type Readable = Pick<
  LiveInteraction,
  'projectId' | 'key' | 'subject' | 'traceId' | 'spanId' | 'sessionId' | 'question' | 'answer'
>;

/** `content` is what the interaction shows, so that a reviewer sees what the evaluators saw. */
type Reading = { subject: Subject; content: InteractionContent };

/** Oldest first. There are none once retention has removed them. */
async function sourcesOf(db: Db, interaction: Readable, trace?: Trace | null): Promise<Source[]> {
  const { subject, projectId, spanId, sessionId } = interaction;
  if (subject !== 'SESSION') return !trace ? [] : subject === 'SPAN' ? sourceOfSpan(db, trace, spanId) : [trace];
  const traces = await tracesOfSession(db, { projectId, sessionId });
  if (traces.some(({ sessionIncomplete }) => sessionIncomplete))
    throw conflict(
      "Retention has removed some of the session's traces, so it cannot be read whole. Keep traces for longer than sessions last.",
    );
  if (traces.length <= MAX_SESSION_TRACES) return traces;
  throw limitExceeded(`The session has more than ${MAX_SESSION_TRACES} traces, which is the most that can be scored.`);
}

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

/** The calls with the results that a model was sent later, if the calls that it was reminded of end with these. */
function withResults(calls: ToolCall[], sent: ChatMessage[]): ToolCall[] {
  const shown = toolCallsOf(sent).slice(-calls.length);
  return calls.map((call, at) => (shown[at]?.name === call.name ? { ...shown[at], ...call } : call));
}

/** With no span around an agent's loop, each model call is a trace. One that brings tools' results is no new turn. */
function exchangesOf(turns: TraceTurn[]): Pick<TraceContent, 'input' | 'output' | 'toolCalls'>[] {
  const exchanges: Pick<TraceContent, 'input' | 'output' | 'toolCalls'>[] = [];
  for (const { trace, content } of turns) {
    const toolCalls = trace.toolCalls ?? content.toolCalls ?? [];
    const before = exchanges.at(-1);
    const sent = before?.toolCalls?.length ? conversationIn(content.input) : undefined;
    if (before?.toolCalls && sent?.at(-1)?.role === 'tool') {
      before.output = content.output;
      before.toolCalls = [...withResults(before.toolCalls, sent), ...toolCalls];
    } else exchanges.push({ input: content.input, output: content.output, toolCalls });
  }
  return exchanges;
}

/** A session is its last turn, with the earlier ones as history, and with the tool calls, time and cost of them all. */
export function readTurns(key: string, earlier: TraceTurn[], last: TraceTurn): Reading {
  const turns = [...earlier, last];
  const exchanges = exchangesOf(turns);
  const asked = exchanges.at(-1)?.input;
  const said = exchanges.slice(0, -1).flatMap(({ input, output }): Turn[] => [
    { role: 'user', content: questionIn(input).question },
    { role: 'assistant', content: answerIn(output) },
  ]);
  const opening = questionIn(turns.find(({ content }) => content.input != null)?.content.input).history ?? [];
  const before = [...opening, ...said.filter(({ content }) => content.trim())];
  const history = before.length > 0 ? before : null;
  const { question } = questionIn(asked);
  const answer = answerIn(last.content.output);
  const toolCalls = exchanges.flatMap((exchange) => exchange.toolCalls ?? []);
  const output: OutputContent = {
    ...outputOfTrace(last.trace, last.content),
    output: textOrValue(answer, last.content.output),
    toolCalls: toolCalls.length > 0 ? toolCalls : null,
    latencyMs: totalOf(turns, 'latencyMs'),
    inputTokens: totalOf(turns, 'inputTokens'),
    outputTokens: totalOf(turns, 'outputTokens'),
    costUsd: totalOf(turns, 'costUsd'),
  };
  const input = history ? { history, question } : textOrValue(question, asked);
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
function readInteraction(interaction: Readable): Reading {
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

/** Whether a tool was called before or after the user agreed can decide a verdict, and a session's copy does not say. */
function checkCopyIsInOrder(interaction: Readable): undefined {
  const { history, toolCalls } = interaction as InteractionContent;
  if (interaction.subject === 'SESSION' && history && toolCalls)
    throw conflict("The session's traces were deleted, and its copy does not say in which turn each tool was called.");
}

/** No call in a trace means that none was made only if the trace shows what the model replied. */
function calledNoTool(sources: Source[], replied: Map<Source, boolean>): boolean {
  const isSilent = (source: Source): boolean => replied.get(source) === false && source.modelCalls === 0;
  return sources.some((one) => replied.get(one)) && sources.every((one) => replied.get(one) || isSilent(one));
}

/** Gives a reading for each interaction. One whose traces are gone is read as it was stored. */
export async function readSubjects<Interaction extends Readable>(
  db: Db,
  interactions: Interaction[],
): Promise<(Reading & { interaction: Interaction })[]> {
  const traces = await findTraces(db, interactions);
  const found = await Promise.all(interactions.map((one, at) => orRefusal(() => sourcesOf(db, one, traces[at]))));
  const sources = found.map((some) => (some instanceof ExpectedError ? [] : some));
  const toRead = interactions.flatMap(({ subject }, at) => (subject === 'INTERACTION' ? [] : (sources[at] ?? [])));
  const contents = toRead.length > 0 ? await loadContents(db, toRead) : [];
  const turnOf = new Map(toRead.map((trace, at) => [trace, { trace, content: contents[at] ?? {} }]));
  const callless = toRead.filter((source, at) => !(source.toolCalls ?? contents[at]?.toolCalls)?.length);
  const replied = await showReplies(db, callless);
  return interactions.map((interaction, at) => {
    const own = sources[at] ?? [];
    const turns = own.flatMap((source) => turnOf.get(source) ?? []);
    // A session may end with a trace that is no turn of the conversation, such as one that stores a rating.
    const [last] = turns.splice(
      turns.findLastIndex(({ content }) => (content.input ?? content.output) != null),
      1,
    );
    const { subject, content } = last ? readTurns(interaction.key, turns, last) : readInteraction(interaction);
    // Evaluators that need `toolCalls` skip a trace with none, so the checks of tool calls are told in another way.
    if (last && calledNoTool(own, replied))
      subject.sample.outputMetadata = { ...subject.sample.outputMetadata, called_no_tool: true };
    const refusal = found[at];
    const error = refusal instanceof ExpectedError ? refusal.message : undefined;
    const loadTranscript = last ? () => transcriptOf(db, own) : async () => checkCopyIsInOrder(interaction);
    return { interaction, content, subject: { ...subject, error, loadSpans: () => spansOf(db, own), loadTranscript } };
  });
}
