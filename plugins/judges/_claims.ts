import { asText, type Json, type Judge, z } from 'evalgraph/plugin';
import { isBlank } from '../_shared/references.ts';
import { aboutLastTurn, type Checklist, checkEach, type Finding } from './_asking.ts';
import { lastTurn, type Material } from './_material.ts';

const CLAIMS = z.object({ claims: z.array(z.string().trim().min(1)) });

const extraction = (block: string) =>
  aboutLastTurn(`Break the text in the \`${block}\` block into the factual claims that it makes.

- A claim is one fact in one sentence that can be checked alone: replace pronouns with what they stand for.
- Keep numbers, names, negations and conditions exactly. Add nothing and correct nothing, even if it is false.
- A bare reply such as "Paris" or "Yes" is a claim: complete it from the \`question\` block.
- Leave out greetings, questions, offers of help, citation markers, and statements that the writer does not know or cannot answer.
- List each fact once, in the text's order and language. If there is none, give an empty list.`);

export interface Claims {
  texts: string[];
  /** How many lay beyond the limit. */
  dropped: number;
}

/**
 * The request holds only the question and this one text, and the limit is applied afterwards. So every experiment,
 * and every judge that needs a reference's claims, makes the same request and is given the same cached claims.
 */
export async function claimsIn(
  judge: Judge,
  block: 'answer' | 'reference',
  text: Json,
  input: Json | undefined,
  limit: number,
): Promise<Claims> {
  if (isBlank(text)) return { texts: [], dropped: 0 };
  const data = { ...lastTurn(input), [block]: asText(text) };
  const { claims } = await judge({ instructions: extraction(block), data, schema: CLAIMS });
  const distinct = [...new Set(claims)];
  return { texts: distinct.slice(0, limit), dropped: Math.max(0, distinct.length - limit) };
}

export const NO_GOLD_CLAIMS = { skip: 'The expected output makes no factual claim.' };

export function checkClaims<Mark extends string>(
  judge: Judge,
  checklist: Checklist<Mark>,
  { texts }: Claims,
  data: Material,
): Promise<Finding<Mark>[]> {
  return checkEach(judge, checklist, texts, { ...data, claims: texts.map((text, at) => ({ index: at + 1, text })) });
}

export const support = (source: string) => ({
  supported: `all of it is stated in ${source}, or follows directly from what is stated there`,
  contradicted: `something stated in ${source} cannot be true together with it`,
  not_supported: 'neither, which includes being only partly stated, or true but not stated',
});
