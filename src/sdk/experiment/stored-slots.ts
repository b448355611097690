// Reads an experiment's slots back from the server, for its tasks and for the program's own evaluators.
import type { JsonObject } from '../../base/json.ts';
import type { OutputContent } from '../../evaluation/sample.ts';
import type { Document, ItemResult, ToolCall } from '../../plugin/index.ts';
import { graphql, type SchemaType } from '../graphql.ts';
import { paginate } from '../paging.ts';
import type { Session } from '../session.ts';

const Slots = graphql(`
  query Slots($id: ID!, $first: Int = 500, $after: String, $filter: OutputFilter, $forScoring: Boolean!, $withResults: Boolean!) {
    node(id: $id) { __typename ... on Experiment {
      outputs(first: $first, after: $after, filter: $filter) {
        nodes {
          status trial
          item {
            key input context metadata tags evalType expectedOutput @include(if: $forScoring)
            mediaReferences { field referenceString jsonPath media { mediaId contentType contentLength url urlExpiry } }
          }
          ... @include(if: $forScoring) {
            output metadata latencyMs inputTokens outputTokens totalTokens costUsd
            documents { id text title score metadata } toolCalls { name arguments result success }
          }
          results @include(if: $withResults) { run { name } status score passed missing label metadata metrics { name value } }
        }
        pageInfo { hasNextPage endCursor }
      }
    } }
  }
`);

/** GraphQL spells "not recorded" as null, and evaluators know it as undefined. */
const present = <Shape>(fields: object): Shape =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null)) as Shape;

export const itemResultOf = ({ metrics, ...result }: { metrics: { name: string; value: number }[] }): ItemResult =>
  present({ ...result, metrics: Object.fromEntries(metrics.map(({ name, value }) => [name, value])) });

export interface SlotChoice {
  filter?: SchemaType<'OutputFilter'>;
  /** Also reads the expected outputs, and what the application did. */
  forScoring?: boolean;
  withResults?: boolean;
}

export async function* storedSlots({ api }: Session, experimentId: string, choice: SlotChoice) {
  const { filter, forScoring = false, withResults = false } = choice;
  const nodes = paginate(async (after, first) => {
    const { node } = await api.request(Slots, { id: experimentId, after, first, filter, forScoring, withResults });
    return node?.__typename === 'Experiment' ? node.outputs : null;
  });
  for await (const { status, trial, item, results = [], ...fields } of nodes) {
    const { documents, toolCalls, ...rest } = fields as OutputContent;
    const recorded: OutputContent = {
      ...rest,
      documents: documents?.map(present<Document>),
      toolCalls: toolCalls?.map(present<ToolCall>),
    };
    yield {
      experimentId,
      trial,
      item: { ...item, metadata: (item.metadata ?? {}) as JsonObject },
      recorded,
      output: status === 'OK' ? recorded : undefined,
      results: Object.fromEntries(results.map(({ run, ...result }) => [run.name, itemResultOf(result)])),
    };
  }
}

export type StoredSlot = ReturnType<typeof storedSlots> extends AsyncGenerator<infer Slot> ? Slot : never;
