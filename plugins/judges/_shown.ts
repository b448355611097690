// What `llm_judge` can be shown besides the input, the reference and the output.
import { type Json, type Sample, z } from 'evalgraph/plugin';
import { isBlank } from '../_shared/references.ts';
import type { Material } from './_material.ts';
import { ABOUT_TURNS, turnsOf } from './_turns.ts';

const EXTRAS = ['tool_calls', 'documents', 'transcript', 'context', 'metadata'] as const;
export type Extra = (typeof EXTRAS)[number];

// It has no default, so that a config which was stored without it is still the same config.
export const showConfig = z
  .union([z.string().transform((names) => names.split(/[\s,|+]+/).filter(Boolean)), z.array(z.string())])
  .pipe(z.array(z.enum(EXTRAS, `must be one of ${EXTRAS.join(', ')}`)))
  .transform((names) => EXTRAS.filter((name) => names.includes(name)))
  .optional()
  .describe(`What else the judge is shown: any of ${EXTRAS.join(', ')}.`);

interface Showing {
  read(sample: Sample): Json | undefined;
  /** Tells the judge what the block is. */
  about: string;
  /** Words by which a rubric seems to be about it. */
  mention: RegExp;
  /** Other extras that may hold what those words mean. */
  alsoIn?: Extra[];
}

const anyOf = (...phrases: string[]): RegExp => new RegExp(`\\b(${phrases.join('|')})\\b`, 'i');
const unlessEmpty = <Value extends object>(value: Value | undefined): Value | undefined =>
  value && Object.keys(value).length > 0 ? value : undefined;

const SHOWINGS: Record<Extra, Showing> = {
  tool_calls: {
    read: ({ toolCalls }) => unlessEmpty(toolCalls?.map((call) => ({ ...call }))),
    about:
      'The `tool_calls` block lists every call that the application made, in order, with what was recorded of its result. What the output says was done is a claim: the calls and their results are the evidence.',
    mention: anyOf('tools?', 'tool_?calls?', 'function[ _-]call(s|ing)?', 'API calls?', 'trajectory'),
    alsoIn: ['transcript'],
  },
  documents: {
    read: ({ documents }) => unlessEmpty(documents?.map(({ score: _, metadata: __, ...shown }) => shown)),
    about: 'The `documents` block holds what the application retrieved, best first.',
    mention: anyOf(
      'retriev(ed|al)',
      '(the|its|provided|given|source|cited) (documents|passages|sources|chunks)',
      'knowledge base',
    ),
    alsoIn: ['context'],
  },
  transcript: {
    read: (sample) => unlessEmpty(turnsOf(sample)),
    about: ABOUT_TURNS,
    mention: anyOf('transcript', 'conversation', 'dialog(ue)?', '(earlier|previous|every|each|any) turns?'),
  },
  context: {
    read: ({ context }) => (isBlank(context) ? undefined : context),
    about: 'The `context` block holds background that came with the test case.',
    mention: anyOf('the context(?! of)', '(provided|given|supplied) context'),
    alsoIn: ['documents'],
  },
  metadata: {
    read: ({ metadata, outputMetadata }) =>
      unlessEmpty({
        ...(unlessEmpty(metadata) && { test_case: metadata }),
        ...(unlessEmpty(outputMetadata) && { output: outputMetadata }),
      }),
    about: 'The `metadata` block holds what was recorded with the test case and with the output.',
    mention: anyOf('metadata'),
  },
};

/** What is absent is shown as that. Skipping would let an agent that called nothing escape a rubric about its calls. */
export const extrasOf = (sample: Sample, show: Extra[]): Material =>
  Object.fromEntries(show.map((name) => [name, SHOWINGS[name].read(sample) ?? '(none)']));

export const aboutExtras = (show: Extra[]): string[] => show.map((name) => SHOWINGS[name].about);

/** An empty `show` says that the author has thought about it. */
export function unseenWarnings(config: {
  rubric?: string;
  prompt?: string;
  system?: string;
  show?: Extra[];
}): string[] {
  const { rubric, prompt, system, show } = config;
  if (show?.length === 0) return [];
  const text = [rubric, prompt, system].join('\n');
  return EXTRAS.flatMap((name) => {
    const { mention, alsoIn = [] } = SHOWINGS[name];
    const [words] = mention.exec(text) ?? [];
    if (!words || [name, ...alsoIn].some((extra) => show?.includes(extra))) return [];
    return `The rubric speaks of "${words}", but the judge is not shown the ${name.replace('_', ' ')}. Add "${name}" to \`show\`, or set \`show\` to [] if the input and the output hold all that it needs.`;
  });
}
