// Contestants that are not models: a function, a command or an HTTP endpoint.
import { z } from 'zod';
import { ExpectedError } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { checkShape, type Path } from '../../base/shape.ts';
import { isTranscript } from '../../formats/messages/transcript.ts';
import { credentialsOf } from '../../models/credentials.ts';
import { httpError, ModelError } from '../../models/failures.ts';
import type { Models } from '../../models/models.ts';
import { mergeParams } from '../../models/params.ts';
import { withRetries } from '../../models/retries.ts';
import type { Contestant } from '../../runner/arena/contestants.ts';
import { errorText, outputOf, type TaskOutput, withDeadline } from '../../runner/attempt.ts';
import { runCommand } from './command.ts';
import type { EntryConfig } from './config.ts';
import { figures } from './hooks.ts';
import type { UserCode } from './user-code.ts';

const count = z.number().min(0).nullish();
const ANSWER = z.object({
  output: z.unknown(),
  input_tokens: count,
  output_tokens: count,
  cost_usd: count,
  latency_ms: count,
  metrics: figures,
});

type Send = (question: JsonObject & { prompt: string }, reference: Json, signal: AbortSignal) => unknown;

/** Text that is JSON with an `output` is read as that, and any other is the answer itself. */
function answerIn(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    if (isObject(value) && 'output' in value) return value;
  } catch {
    // It is plain text.
  }
  return text.replace(/\r?\n$/, '');
}

/** The case goes by standard input, so that its text never becomes part of a command line. */
const commandSender =
  (command: string | string[], cwd: string): Send =>
  async (question, _, signal) =>
    answerIn(await runCommand(command, cwd, `${JSON.stringify(question)}\n`, signal));

function httpSender(key: string, url: string, given: EntryConfig['headers']): Send {
  const { headers, secrets } = credentialsOf({ id: key, kind: 'openai_compatible', headers: given });
  return async (question, _, signal) => {
    const init = {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(question),
      redirect: 'manual',
      signal,
    } as const;
    const reply = await fetch(url, init).catch((error: Error) =>
      Promise.reject(httpError(`The target ${key}`, error.cause ?? error, secrets)),
    );
    const text = await reply.text();
    if (reply.ok) return answerIn(text);
    throw httpError(
      `The target ${key}`,
      Object.assign(new Error(text), { statusCode: reply.status, responseHeaders: Object.fromEntries(reply.headers) }),
      secrets,
    );
  };
}

async function senderOf(code: UserCode, path: Path, key: string, entry: EntryConfig): Promise<Send> {
  if (entry.command) return commandSender(entry.command, code.config.folder);
  if (entry.url) return httpSender(key, entry.url, entry.headers);
  const target = await code.load(path, entry.run ?? entry.target ?? entry.callable ?? '', 'target');
  return ({ prompt, ...details }, reference, signal) => target(prompt, { ...details, reference, signal });
}

function outputIn(answer: unknown): TaskOutput {
  if (!isObject(answer) || !('output' in answer)) return outputOf({ output: answer });
  const { output, input_tokens, output_tokens, cost_usd, latency_ms, metrics } = checkShape(
    ANSWER,
    answer,
    () => "The target's answer",
  );
  const usage = {
    inputTokens: input_tokens ?? undefined,
    outputTokens: output_tokens ?? undefined,
    costUsd: cost_usd ?? undefined,
  };
  const transcript = isTranscript(answer.transcript) ? answer.transcript : undefined;
  return outputOf({ output, transcript, usage, latencyMs: latency_ms ?? undefined, metadata: metrics && { metrics } });
}

export async function targetCall(
  code: UserCode,
  path: Path,
  key: string,
  entry: EntryConfig,
  models: Models,
): Promise<Contestant['call']> {
  const { config } = code;
  const send = await senderOf(code, path, key, entry);
  const prices = await models.prices();
  const { timeout_s, retries, retry_backoff_s } = config.run;
  return async ({ messages, testCase: slot }, { tags, expectedOutput }, { signal, guard }) => {
    const textOf = (role: string) => messages.findLast((message) => message.role === role)?.content;
    const params = mergeParams(config.defaults.params, entry.params);
    const question = {
      prompt: textOf('user') ?? '',
      messages: messages.map((message) => ({ ...message })),
      system: textOf('system') ?? null,
      test_id: slot?.key ?? '',
      trial: slot?.trial ?? 1,
      tags,
      params,
    };
    async function attempt(): Promise<TaskOutput> {
      await guard();
      const started = performance.now();
      try {
        const output = outputIn(
          await withDeadline((own) => send(question, expectedOutput, own()), timeout_s * 1000, signal),
        );
        return { latencyMs: performance.now() - started, ...output };
      } catch (error) {
        if (error instanceof ModelError || signal.aborted) throw error;
        throw Object.assign(
          new ModelError(error instanceof ExpectedError ? 'rejected' : 'unavailable', errorText(error)),
          { status: 500 },
        );
      }
    }
    const { value, attempts } = await withRetries({ attempts: retries + 1, backoff_s: retry_backoff_s }, attempt, {
      signal,
    });
    return {
      ...value,
      attempts,
      costUsd: value.costUsd ?? prices.costOf({ model: entry.model ?? key }, value) ?? undefined,
    };
  };
}
