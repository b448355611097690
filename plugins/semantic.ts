import { asText, defineEvaluator, type Embed, modelConfig, z } from 'evalgraph/plugin';
import { answerOf, comparingConfig, expectedOf, noAnswer } from './_shared/answers.ts';
import { isBlank, NO_EXPECTED_OUTPUT } from './_shared/references.ts';
import { LOOSELY, normalise } from './_shared/text.ts';
import { wordsOf } from './_shared/words.ts';

// No negation is among them: "is" and "is not" must differ.
const STOP_WORDS = new Set(
  'a an and are as at be been but by for from has have in is it its of on or that the this to was were with'.split(' '),
);

function tellingWords(text: string): Set<string> {
  const words = wordsOf(normalise(text, LOOSELY));
  const telling = words.filter((word) => !STOP_WORDS.has(word));
  return new Set(telling.length > 0 ? telling : words);
}

function overlap(one: string, other: string): number {
  const a = tellingWords(one);
  const b = tellingWords(other);
  if (a.size === 0 || b.size === 0) return Number(one.trim() === other.trim());
  return [...a].filter((word) => b.has(word)).length / Math.sqrt(a.size * b.size);
}

const dot = (a: number[], b: number[]) => a.reduce((sum, value, at) => sum + value * (b[at] ?? 0), 0);

async function cosine(one: string, other: string, embed: Embed): Promise<number> {
  // Providers refuse to embed an empty text.
  if (isBlank(one)) return 0;
  const [a = [], b = []] = await embed([one, other]);
  if (a.length !== b.length) throw new Error(`The embeddings differ in length: ${a.length} and ${b.length}.`);
  const scale = Math.sqrt(dot(a, a) * dot(b, b));
  if (scale === 0) throw new Error('The embedding model gave a vector of zeros.');
  return Math.min(1, dot(a, b) / scale);
}

const config = z
  .strictObject({
    method: z
      .enum(['words', 'embeddings'])
      .optional()
      .describe('By default `embeddings` when a model or provider is set, and otherwise `words`.'),
    threshold: z.number().min(0).max(1).default(0.75).describe('The lowest score that passes.'),
    ...modelConfig,
    ...comparingConfig,
  })
  .refine(({ method, model, provider }) => method !== 'words' || !(model || provider), {
    path: ['method'],
    error: '"words" asks no model. Remove model and provider, or use "embeddings".',
  });

const embeds = ({ method, model, provider }: z.output<typeof config>) =>
  method === 'embeddings' || Boolean(model || provider);

export default defineEvaluator({
  kind: 'semantic',
  version: '1.1.0',
  description: 'How alike the output and the expected output are, by shared words or by embeddings.',
  config,
  needs: ['output', 'expectedOutput'],
  betterWhen: { similarity: 'higher' },
  uses: (config) => (embeds(config) ? ['embed'] : []),
  async evaluate(sample, { config, embed }) {
    const expectedOutput = expectedOf(sample, config);
    if (isBlank(expectedOutput)) return NO_EXPECTED_OUTPUT;
    const output = answerOf(sample, config);
    if (output === undefined) return noAnswer(sample, config);
    const got = asText(output).normalize();
    const expected = asText(expectedOutput).normalize();
    const similarity = embeds(config) ? await cosine(got, expected, embed) : overlap(got, expected);
    const score = Math.max(0, similarity);
    const measure = embeds(config) ? 'The cosine of the embeddings' : 'The overlap of words';
    return {
      score,
      passed: score >= config.threshold - 1e-9,
      explanation: `${measure} is ${similarity.toFixed(3)}, and ${config.threshold} passes.`,
      metrics: { similarity },
    };
  },
});
