// What the server adds to an output from its trace, read back for the program's own evaluators.
import { conflict } from '../../base/errors.ts';
import { type OutputContent, type Subject, subjectOf } from '../../evaluation/sample.ts';
import type { LargePart, Sample } from '../../plugin/index.ts';
import { hasCode } from '../errors.ts';
import { graphql } from '../graphql.ts';
import type { Session } from '../session.ts';
import type { StoredSlot } from './stored-slots.ts';

const StoredSample = graphql(`
  query StoredSample($id: ID!, $filter: OutputFilter!, $parts: [LargePart!]) {
    node(id: $id) { __typename ... on Experiment { outputs(first: 1, filter: $filter) { nodes { sample(parts: $parts) } } } }
  }
`);

const PART_NAMES = { spans: 'SPANS', transcript: 'TRANSCRIPT' } as const;

/** Undefined unless the output is stored and succeeded. Throws an `ExpectedError` if a part cannot be read whole. */
export async function storedSample(
  { api }: Session,
  { experimentId: id, item, trial }: StoredSlot,
  parts: LargePart[] = [],
): Promise<Sample | undefined> {
  const variables = { id, filter: { itemKey: item.key, trial }, parts: parts.map((part) => PART_NAMES[part]) };
  const { node } = await api.request(StoredSample, variables).catch((error: Error) => {
    throw hasCode(error, 'CONFLICT', 'LIMIT_EXCEEDED') ? conflict(error.message) : error;
  });
  const sample = node?.__typename === 'Experiment' ? node.outputs.nodes[0]?.sample : undefined;
  return (sample ?? undefined) as Sample | undefined;
}

/** `stored` resolves once the server has the output. The server is asked only for what this process cannot know. */
export async function subjectOfSlot(
  session: Session,
  slot: StoredSlot,
  output: OutputContent,
  stored: () => Promise<void>,
): Promise<Subject> {
  const read = async (...parts: LargePart[]): Promise<Sample | undefined> => {
    await stored();
    return storedSample(session, slot, parts);
  };
  const subject = subjectOf(slot.item, output, slot.trial);
  const hasInnerSpans = (output.spanCount ?? 0) > 1;
  const isNew = !slot.output;
  return {
    ...subject,
    sample: (hasInnerSpans && (await read())) || subject.sample,
    loadSpans: async () => (isNew && !output.traceId ? undefined : (await read('spans'))?.spans),
    loadTranscript:
      isNew && (!output.traceId || output.spanCount === 1)
        ? subject.loadTranscript
        : async () => (await read('transcript'))?.transcript,
  };
}
