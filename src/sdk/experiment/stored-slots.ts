// Reads an experiment's slots back from the server, for its tasks and for the program's own evaluators.

import { type JsonObject, presentFields } from '../../base/json.ts';
import { baselineSideOf } from '../../evaluation/pairwise.ts';
import type { OutputContent } from '../../evaluation/sample.ts';
import type { Document, ItemResult, Simulation, ToolCall } from '../../plugin/index.ts';
import { graphql, type SchemaType } from '../graphql.ts';
import { paginate } from '../paging.ts';
import type { Session } from '../session.ts';

const Slots = graphql(`
  query Slots($id: ID!, $first: Int = 500, $after: String, $filter: OutputFilter, $shuffled: Boolean, $forScoring: Boolean!, $withResults: Boolean!, $paired: Boolean!, $baselineId: ID!) {
    node(id: $id) { __typename ... on Experiment {
      outputs(first: $first, after: $after, filter: $filter, shuffled: $shuffled) {
        nodes {
          status trial
          item {
            key input context metadata tags evalType expectedOutput @include(if: $forScoring)
            mediaReferences { field referenceString jsonPath media { mediaId contentType contentLength url urlExpiry } }
          }
          ... @include(if: $forScoring) {
            output metadata latencyMs inputTokens outputTokens totalTokens costUsd
            documents { id: documentId text title score metadata } toolCalls { name arguments result success }
            simulation { endedBy reason turns model modelCalls inputTokens outputTokens costUsd durationMs }
          }
          baselineOutput(baselineId: $baselineId) @include(if: $paired) { status output }
          results @include(if: $withResults) { run { name pairwise } status score passed missing label metadata metrics { name value } }
        }
        pageInfo { hasNextPage endCursor }
      }
    } }
  }
`);

export const itemResultOf = ({ metrics, ...result }: { metrics: { name: string; value: number }[] }): ItemResult =>
  presentFields({ ...result, metrics: Object.fromEntries(metrics.map(({ name, value }) => [name, value])) });

export interface SlotChoice {
  filter?: SchemaType<'OutputFilter'>;
  /** Also reads the expected outputs, and what the application did. */
  forScoring?: boolean;
  withResults?: boolean;
  /** In the order that the experiment's early stop counts them. */
  shuffled?: boolean;
  /** Gives an abandoned conversation as an output to score, and not as a task that is due. */
  keepAbandoned?: boolean;
  /** Also reads what this baseline did on each item. */
  baselineId?: string;
}

export async function* storedSlots({ api }: Session, experimentId: string, choice: SlotChoice) {
  const { filter, shuffled, forScoring = false, withResults = false, baselineId } = choice;
  // The variable is required even where its field is left out.
  const pairing = { paired: baselineId !== undefined, baselineId: baselineId ?? experimentId };
  const nodes = paginate(async (after, first) => {
    const { node } = await api.request(Slots, {
      id: experimentId,
      after,
      first,
      filter,
      shuffled,
      forScoring,
      withResults,
      ...pairing,
    });
    return node?.__typename === 'Experiment' ? node.outputs : null;
  });
  for await (const { status, trial, item, results = [], baselineOutput, ...fields } of nodes) {
    const { documents, toolCalls, simulation, ...rest } = fields as OutputContent;
    const recorded: OutputContent = {
      ...rest,
      documents: documents?.map(presentFields<Document>),
      toolCalls: toolCalls?.map(presentFields<ToolCall>),
      simulation: simulation && presentFields<Simulation>(simulation),
    };
    yield {
      experimentId,
      trial,
      item: { ...item, metadata: (item.metadata ?? {}) as JsonObject },
      recorded,
      output: status === 'OK' || (status === 'ABANDONED' && choice.keepAbandoned) ? recorded : undefined,
      baseline: baselineOutput ? baselineSideOf(baselineOutput.status, baselineOutput.output) : undefined,
      // As on the server, run evaluators do not read win rates, which hold against one baseline only.
      results: Object.fromEntries(
        results.filter(({ run }) => !run.pairwise).map(({ run, ...result }) => [run.name, itemResultOf(result)]),
      ),
    };
  }
}

export type StoredSlot = ReturnType<typeof storedSlots> extends AsyncGenerator<infer Slot> ? Slot : never;
