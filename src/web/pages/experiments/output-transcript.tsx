import type { ReactNode } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { MessageFields, Transcript } from '../../ui/conversation.tsx';
import { Notice } from '../../ui/states.tsx';

const OneTranscript = graphql(
  `query OutputTranscript($experimentId: ID!, $itemKey: String!, $trial: Int!) {
    node(id: $experimentId) {
      __typename
      ... on Experiment { outputs(first: 1, filter: { itemKey: $itemKey, trial: $trial }) { nodes { transcript { ...MessageFields } } } }
    }
  }`,
  [MessageFields],
);

interface OutputTranscriptProps {
  experimentId: string;
  itemKey: string;
  trial: number;
  title?: string;
  /** Shown for an output that has no transcript. */
  otherwise?: ReactNode;
}

/** Transcripts are large, so lists leave them out and each is read when its output is shown. */
export function OutputTranscript({ title, otherwise, ...output }: OutputTranscriptProps) {
  const { data, error } = useView(OneTranscript, output);
  const messages = data?.node?.__typename === 'Experiment' && data.node.outputs.nodes[0]?.transcript;
  if (messages) return <Transcript messages={messages} title={title} />;
  return (
    <>
      <Notice tone="unsure">{error && `The conversation could not be read. ${error}`}</Notice>
      {(data || error) && otherwise}
    </>
  );
}
