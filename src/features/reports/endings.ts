// Transcripts are large, so a report reads only those of the few cases that it shows.
import { graphql } from '../../base/graphql.ts';
import { worstOutputs } from '../../reports/comparison.ts';
import type { ComparisonData } from '../../reports/data.ts';
import { type Ending, endingOf, TranscriptFields } from '../../reports/transcript.ts';
import { query, type Request } from './select.ts';

const MAX_ENDINGS = 5;

const OneTranscript = graphql(
  `query ($id: ID!, $filter: OutputFilter!) {
    node(id: $id) { __typename ... on Experiment { outputs(first: 1, filter: $filter) { nodes { transcript { ...TranscriptFields } } } } }
  }`,
  [TranscriptFields],
);

/** Adds how the candidate's conversation ended on each of its worst cases. One that cannot be read fails no report. */
export async function withEndings(
  request: Request,
  comparison: ComparisonData,
  cases: number,
): Promise<ComparisonData> {
  const endings: Ending[] = [];
  for (const filter of worstOutputs(comparison, Math.min(cases, MAX_ENDINGS))) {
    const read = await query(request, OneTranscript, { id: comparison.candidate.id, filter }).catch(() => undefined);
    const messages = read?.node?.__typename === 'Experiment' && read.node.outputs.nodes[0]?.transcript;
    if (messages) endings.push({ ...filter, ...endingOf(messages) });
  }
  return endings.length > 0 ? { ...comparison, endings } : comparison;
}
