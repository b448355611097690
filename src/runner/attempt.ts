// One call of a user's task, from whatever it does to an output.
import { messageOf } from '../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../base/json.ts';
import { finalAnswerOf, isTranscript, readTranscript } from '../formats/messages/transcript.ts';
import { asToolCalls } from '../formats/read/tool-calls.ts';
import { BadValue } from '../formats/record.ts';
import type { Document, Simulation, ToolCall } from '../plugin/sample.ts';

export interface Usage {
  inputTokens?: number;
  outputTokens?: number;
  totalTokens?: number;
  costUsd?: number;
}

/** What a task returns when it has more to say than its answer. */
export interface TaskResult {
  /** Where there is a transcript, its last answer unless given. */
  output?: unknown;
  /** The whole conversation, as a list of messages in OpenAI's, Anthropic's or another known shape. */
  transcript?: unknown;
  /** Best first. */
  documents?: (Omit<Document, 'id'> & { id?: string | number })[];
  toolCalls?: ToolCall[];
  usage?: Usage;
  metadata?: JsonObject;
  /** The time that the task took, unless given. */
  latencyMs?: number;
}

export interface TaskOutput extends Usage {
  output?: Json;
  documents?: Document[];
  toolCalls?: ToolCall[];
  transcript?: Json;
  metadata?: JsonObject;
  latencyMs?: number;
  attempts?: number;
  error?: string;
  simulation?: Simulation;
}

const RESULT_KEYS = ['output', 'documents', 'toolCalls', 'usage', 'metadata', 'latencyMs'];

/** An answer may have a `transcript` of its own, such as the words of a recording, so only messages count. */
function isResult(value: unknown): value is TaskResult {
  if (!isObject(value)) return false;
  const { transcript, ...others } = value;
  if (!Object.keys(others).every((key) => RESULT_KEYS.includes(key))) return false;
  if (transcript == null || (Array.isArray(transcript) && transcript.length === 0)) return 'output' in others;
  return isTranscript(asJson(transcript));
}

function asJson<Value = Json>(value: unknown): Value {
  try {
    return JSON.parse(JSON.stringify(value) ?? 'null');
  } catch (error) {
    throw new TypeError(`The task returned what JSON cannot hold: ${messageOf(error)}`);
  }
}

/** The tool calls are left to the server, which may find more of them in the trace. */
function withAnswer(result: TaskOutput): TaskOutput {
  if (result.transcript == null) return result;
  try {
    const answer = finalAnswerOf(readTranscript(result.transcript));
    return { ...result, output: result.output ?? answer };
  } catch (error) {
    throw error instanceof BadValue ? new TypeError(`The task's transcript ${error.message}`) : error;
  }
}

/** Retrievers' documents have fields of their own, which go to the metadata. */
const documentOf = ({
  id,
  text,
  title,
  score,
  metadata,
  ...others
}: NonNullable<TaskResult['documents']>[number]): Document => ({
  id: id?.toString(),
  text,
  title,
  score,
  metadata: Object.keys(others).length > 0 ? { ...others, ...metadata } : metadata,
});

/** Libraries name a call's fields in their own ways, and arguments that were dropped would be scored as wrong. */
function readToolCalls(given: unknown): ToolCall[] {
  try {
    return asToolCalls(asJson(given));
  } catch (error) {
    throw error instanceof BadValue ? new TypeError(`The task's toolCalls ${error.message}`) : error;
  }
}

export function outputOf(returned: unknown): TaskOutput {
  const { usage, documents, toolCalls, ...result }: TaskResult = isResult(returned) ? returned : { output: returned };
  const { inputTokens, outputTokens, totalTokens, costUsd } = usage ?? {};
  const whole = {
    ...result,
    inputTokens,
    outputTokens,
    totalTokens,
    costUsd,
    documents: documents?.map((document) => (typeof document === 'string' ? { text: document } : documentOf(document))),
    toolCalls: toolCalls == null ? undefined : readToolCalls(toolCalls),
  };
  return withAnswer(asJson<TaskOutput>(whole));
}

export const errorText = (error: unknown): string =>
  (error instanceof Error ? `${error.name}: ${error.message}` : String(error)) || 'It threw nothing.';

/** Rejects when time is up or the signal fires, whether or not the work heeds its own signal. */
export async function withDeadline<Value>(
  work: (signal: () => AbortSignal) => Value | Promise<Value>,
  timeoutMs: number,
  outer?: AbortSignal,
): Promise<Value> {
  outer?.throwIfAborted();
  // Made on demand, since it costs more than a quick task does.
  let controller: AbortController | undefined;
  const signal = (): AbortSignal => {
    controller ??= new AbortController();
    return controller.signal;
  };
  let end = (_: unknown): void => {};
  const ended = new Promise<never>((_, reject) => {
    end = (reason) => {
      reject(reason);
      signal();
      controller?.abort(reason);
    };
  });
  const timer = setTimeout(
    () => end(new DOMException(`The task did not finish within ${timeoutMs} ms.`, 'TimeoutError')),
    timeoutMs,
  );
  const stop = (): void => end(outer?.reason);
  outer?.addEventListener('abort', stop);
  try {
    return await Promise.race([ended, work(signal)]);
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener('abort', stop);
  }
}

/** A task that throws or runs out of time gives a failed output. One that is interrupted gives none. */
export async function attemptTask(
  task: (signal: () => AbortSignal) => unknown,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<TaskOutput | undefined> {
  const started = performance.now();
  const output = await withDeadline(task, timeoutMs, signal)
    .then(outputOf)
    .catch((error: unknown): TaskOutput => ({ error: errorText(error) }));
  return output.error !== undefined && signal?.aborted
    ? undefined
    : { latencyMs: performance.now() - started, ...output };
}
