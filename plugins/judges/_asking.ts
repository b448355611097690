// The two ways in which a judge asks: one level for the whole, or a verdict on each entry of a list.
import { type Judge, modelConfig, z } from 'evalgraph/plugin';
import type { Material } from './_material.ts';

const EXPLANATION_LENGTH = 1_000;

export function shorten(text: string, length = EXPLANATION_LENGTH): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

/** Every schema has it first, so that the model has reasoned by the time it gives its verdict. */
export const reason = z.string().describe('The evidence and your reasoning, in up to three sentences.');

const HISTORY =
  'A `history` block, if there is one, holds the earlier turns. Use it only to understand what the question and the answer refer to.';

export const aboutLastTurn = (instructions: string): string => `${instructions}\n\n${HISTORY}`;

export const rubricConfig = {
  method: z.enum(['rubric']).default('rubric').describe('One level from 1 to 5 for the whole.'),
  ...modelConfig,
};

export const claimsOrRubricConfig = {
  method: z
    .enum(['claims', 'rubric'])
    .default('claims')
    .describe('`claims` gives a verdict on each part; `rubric` gives one level from 1 to 5 for the whole.'),
  ...modelConfig,
};

export const maxClaims = z.int().min(1).default(30).describe('The most claims to check. Later ones are dropped.');

export interface Rubric {
  task: string;
  /** From level 1, the worst, to level 5. */
  levels: [string, string, string, string, string];
}

const GRADE = z.object({ reason, level: z.int().min(1).max(5) });

export async function grade(judge: Judge, { task, levels }: Rubric, data: Material) {
  const scale = levels.map((meaning, at) => `${at + 1}: ${meaning}`).join('\n');
  const instructions = `${task}\n\nGive your reason first, then the level that fits best. Length and a confident tone earn nothing.\n${scale}`;
  const { reason, level } = await judge({ instructions, data, schema: GRADE });
  return { score: (level - 1) / 4, explanation: shorten(reason), metadata: { method: 'rubric', level } };
}

/** One piece of evidence, be it a claim, a document or a cited sentence. */
export type Finding<Mark extends string = string> = { text: string; verdict: Mark; reason: string };

export interface Checklist<Mark extends string> {
  task: string;
  /** What each verdict means. */
  marks: Record<Mark, string>;
}

function verdictsSchema<Mark extends string>(marks: Mark[], count: number) {
  const entry = z.object({ index: z.int().min(1).max(count), reason, verdict: z.enum(marks) });
  return z.object({
    verdicts: z.array(entry).superRefine((verdicts, context) => {
      for (let index = 1; index <= count; index++) {
        const times = verdicts.filter((verdict) => verdict.index === index).length;
        if (times !== 1) context.addIssue(`index ${index} needs exactly one verdict, and has ${times}`);
      }
    }),
  });
}

/** A finding for each of `texts`, which `data` must show under the indexes 1, 2, 3… */
export async function checkEach<Mark extends string>(
  judge: Judge,
  { task, marks }: Checklist<Mark>,
  texts: string[],
  data: Material,
): Promise<Finding<Mark>[]> {
  if (texts.length === 0) return [];
  const meanings = Object.entries(marks).map(([mark, meaning]) => `- ${mark}: ${meaning}`);
  const { verdicts } = await judge({
    instructions: `${task}\n\nGive exactly one entry for each index from 1 to ${texts.length}: the index, a brief reason, and then one of these verdicts.\n${meanings.join('\n')}`,
    data,
    schema: verdictsSchema(Object.keys(marks) as Mark[], texts.length),
  });
  return verdicts
    .toSorted((a, b) => a.index - b.index)
    .map(({ verdict, reason }, at) => ({ text: shorten(texts[at] ?? ''), verdict, reason: shorten(reason) }));
}

export const shareOf = <Mark extends string>(findings: Finding<Mark>[], mark: NoInfer<Mark>): number =>
  findings.filter(({ verdict }) => verdict === mark).length / findings.length;

/** Such as `1 of 2 claims are supported. Contradicted: "It is free."` */
export function tally<Mark extends string>(findings: Finding<Mark>[], good: NoInfer<Mark>, noun: string): string {
  const others = findings.filter(({ verdict }) => verdict !== good);
  const listed = others.map(
    ({ verdict, text }) =>
      `${verdict.charAt(0).toUpperCase()}${verdict.slice(1).replace('_', ' ')}: "${shorten(text, 160)}"`,
  );
  return [`${findings.length - others.length} of ${findings.length} ${noun} are ${good}.`, ...listed].join(' ');
}

export function evidence(claims: Finding[], explanation: string, dropped = 0) {
  const warning = dropped > 0 ? `${dropped} beyond max_claims went unchecked. ` : '';
  return {
    explanation: shorten(warning + explanation),
    metadata: { method: 'claims', claims, ...(dropped > 0 && { claims_dropped: dropped }) },
  };
}
