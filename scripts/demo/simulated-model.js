// Stands in for a provider of chat completions. No model runs: it answers the judges by counting shared words.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const PROVIDER = 'simulated';
export const JUDGE = 'word-overlap';
/** Invented, so that the pages have costs to show. */
export const PRICES = { [JUDGE]: { input_usd_per_mtok: 0.15, output_usd_per_mtok: 0.6 } };

export const sentencesOf = (text) => text.split(/(?<=[.!?]) /);
export const tokensIn = (text) => Math.ceil(text.length / 4);

const stemsOf = (text) => (text.toLowerCase().match(/[a-z]{4,}|\d+/g) ?? []).map((word) => word.slice(0, 5));

function overlap(text, source) {
  const [stems, known] = [stemsOf(text), stemsOf(source)];
  const found = stems.filter((stem) => known.includes(stem)).length;
  return { share: stems.length ? found / stems.length : 1, count: `${found} of its ${stems.length} key words` };
}

function verdictOn({ question = '', answer, reference, documents, claims }) {
  if (claims) {
    const [place, source, good, bad] = documents
      ? ['documents', documents, 'supported', 'not_supported']
      : ['answer', answer, 'covered', 'missing'];
    const verdicts = JSON.parse(claims).map(({ index, text }) => {
      const { share, count } = overlap(text, source ?? '');
      return { index, reason: `Simulated: ${count} are in the ${place}.`, verdict: share >= 0.6 ? good : bad };
    });
    return { verdicts };
  }
  const { share, count } = overlap(question, answer ?? '');
  return {
    claims: { claims: sentencesOf(answer ?? reference ?? '') },
    level: { reason: `Simulated: the answer repeats ${count}.`, level: Math.min(5, 1 + Math.round(share * 6)) },
  };
}

function reply([instructions, material]) {
  const blocks = [...material.content.matchAll(/<(\w+)-(\w+)>\n(.*?)\n<\/\1-\2>/gs)];
  const verdict = verdictOn(Object.fromEntries(blocks.map(([, name, , text]) => [name, text])));
  if (verdict.verdicts) return verdict;
  return instructions.content.startsWith('Break the text') ? verdict.claims : verdict.level;
}

/** Gives its address, on loopback. */
export async function startSimulatedModel() {
  const server = createServer(async (request, response) => {
    try {
      const { model, messages } = await json(request);
      const content = JSON.stringify(reply(messages));
      const completion = {
        model,
        choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: 'stop' }],
        usage: { prompt_tokens: tokensIn(JSON.stringify(messages)), completion_tokens: tokensIn(content) },
      };
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(completion));
    } catch {
      const error = { message: "The demo's simulated model cannot answer this." };
      response.writeHead(400, { 'content-type': 'application/json' }).end(JSON.stringify({ error }));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}/v1`;
}
