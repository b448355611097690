// The example's bot with a simulated model behind it, which passes its answer on and may embroider it.
import { createHash } from 'node:crypto';
import { answer, retrievers } from '../../examples/support-bot/bot.js';
import { tokensIn } from './simulated-model.js';

const MODEL = 'simulated-writer';
const INVENTIONS = [
  'Members also get a voucher worth 20 euros.',
  'Our phone line is open around the clock.',
  'Delivery is free on every order.',
  'Gold customers can skip this step entirely.',
];

export const VERSIONS = {
  concise: { prompt: 'Answer in one sentence, from the articles alone.', temperature: 0, inventionRate: 0 },
  friendly: { prompt: 'Answer from the articles. Be warm, and add a tip.', temperature: 0.9, inventionRate: 0.4 },
};

export const hashOf = (seed) => createHash('sha256').update(seed).digest('hex');
/** From 0 to 1, and the same on every run. */
export const chance = (seed) => Number.parseInt(hashOf(seed).slice(0, 8), 16) / 2 ** 32;
export const pick = (list, seed) => list[Math.floor(chance(seed) * list.length)];
export const isInvented = (output) => INVENTIONS.some((invention) => output.includes(invention));

const flatten = (prefix, list) =>
  Object.fromEntries(
    list.flatMap((entry, at) =>
      Object.entries(entry).map(([key, value]) => [`${prefix.replace('#', at)}.${key}`, value]),
    ),
  );

/** A task's result, and its `steps` with OpenInference's attributes and simulated durations. */
export function converse(question, { prompt, inventionRate }, seed = question) {
  const { output: found, documents } = answer(question, retrievers.stemmed);
  const output = chance(`invent ${seed}`) < inventionRate ? `${found} ${pick(INVENTIONS, seed)}` : found;
  const messages = [
    { role: 'system', content: [prompt, ...documents.map(({ title, text }) => `${title}: ${text}`)].join('\n\n') },
    { role: 'user', content: question },
  ];
  const [inputTokens, outputTokens] = [tokensIn(JSON.stringify(messages)), tokensIn(output)];
  const usage = { inputTokens, outputTokens, costUsd: (inputTokens * 2.5 + outputTokens * 10) / 1e6 };
  const passages = documents.map(({ id, text, score }) => ({ id, content: text, score }));
  const step = (name, kind, ms, attributes) => ({
    name,
    ms: Math.round(ms * (0.7 + chance(`${name} ${seed}`) ** 4 * 2)),
    attributes: { 'openinference.span.kind': kind, ...attributes },
  });
  const steps = [
    step('check-question', 'GUARDRAIL', 30, { 'input.value': question, 'output.value': 'allowed' }),
    step('search-articles', 'RETRIEVER', 140, {
      'input.value': question,
      ...flatten('retrieval.documents.#.document', passages),
    }),
    step('write-answer', 'LLM', 300 + outputTokens * 22, {
      'llm.model_name': MODEL,
      'llm.token_count.prompt': inputTokens,
      'llm.token_count.completion': outputTokens,
      'llm.cost.total': usage.costUsd,
      ...flatten('llm.input_messages.#.message', messages),
      ...flatten('llm.output_messages.#.message', [{ role: 'assistant', content: output }]),
    }),
  ];
  return { output, documents, usage, steps, latencyMs: steps.reduce((sum, { ms }) => sum + ms, 0) };
}

export const appConfigOf = ({ prompt, temperature }) => ({
  prompt: { system: prompt },
  model: { provider: 'simulated', name: MODEL, temperature },
  retrieval: { retriever: 'stemmed', top_k: 3 },
});
