// A model that needs no network and always gives the same answer to the same case.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Json } from '../base/json.ts';
import type { ChatReply, ChatRequest, EmbeddingReply } from './calls.ts';
import type { Route } from './routes.ts';

export const MOCK_MODES = ['oracle', 'echo', 'fixed', 'empty', 'flaky'];
const DIMENSIONS = 256;

const numberFrom = (text: string): number => createHash('sha256').update(text).digest().readUInt32BE();
const tokensIn = (text: string): number => (text ? Math.max(1, Math.floor(text.length / 4)) : 0);

function referenceText(reference: Json | undefined): string {
  const answer = Array.isArray(reference) ? reference[0] : reference;
  return answer == null ? '' : typeof answer === 'string' ? answer : JSON.stringify(answer);
}

function answerOf({ model, params }: Route, { testCase }: ChatRequest, prompt: string): string {
  const mode = params.mode ?? model.replace(/^mock:?/, '');
  if (mode === 'echo') return prompt;
  if (mode === 'empty') return '';
  if (mode === 'fixed') return referenceText(params.text);
  const draw = (numberFrom([model, params.seed ?? '', testCase?.key, testCase?.trial].join('|')) % 10_000) / 100;
  const right = mode !== 'flaky' || draw < Number(params.accuracy ?? 100);
  return right ? referenceText(testCase?.reference) : String(params.wrong_text ?? 'I am not sure.');
}

export async function mockChat(route: Route, request: ChatRequest, signal: AbortSignal): Promise<ChatReply> {
  const said = (system: boolean): string =>
    request.messages.flatMap(({ role, content }) => ((role === 'system') === system ? content : [])).join('\n');
  const text = answerOf(route, request, said(false));
  const latencyMs = Number(route.params.latency_ms ?? 0);
  if (route.params.sleep) await sleep(latencyMs, undefined, { signal });
  const usage = { inputTokens: tokensIn(said(false)) + tokensIn(said(true)), outputTokens: tokensIn(text) };
  return { text, finish: 'stop', usage, latencyMs };
}

/** Counts of hashed words, so that texts which share words are near each other. */
export function mockEmbed(texts: string[]): EmbeddingReply {
  const vectors = texts.map((text) => {
    const vector = new Array<number>(DIMENSIONS).fill(0);
    for (const word of text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []) {
      const at = numberFrom(word) % DIMENSIONS;
      vector[at] = (vector[at] ?? 0) + 1;
    }
    return vector;
  });
  return { vectors, usage: { inputTokens: tokensIn(texts.join('')), outputTokens: 0 } };
}
