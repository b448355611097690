import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { Conversation, MessageFields, Transcript } from '../../ui/conversation.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';

const LiveTranscript = graphql(
  `query LiveTranscript($id: ID!) {
    node(id: $id) {
      __typename
      ... on Trace { traced: transcript { ...MessageFields } }
      ... on LiveInteraction { transcript { ...MessageFields } }
    }
  }`,
  [MessageFields],
);

function useTranscript(id: string) {
  const view = useView(LiveTranscript, { id });
  const node = view.data?.node;
  const ofInteraction = node?.__typename === 'LiveInteraction' ? node.transcript : null;
  return { view, messages: (node?.__typename === 'Trace' ? node.traced : ofInteraction) ?? [] };
}

export function TraceConversation({ id }: { id: string }) {
  const { view, messages } = useTranscript(id);
  return (
    <QueryState view={view}>
      {() =>
        messages.length > 0 ? (
          <Conversation messages={messages} numbered />
        ) : (
          <Empty title="Its spans hold no messages" />
        )
      }
    </QueryState>
  );
}

/** For a trace or an interaction whose question and answer are shown already, so only where tools were called. */
export function ToolConversation({ id }: { id: string }) {
  const { view, messages } = useTranscript(id);
  if (view.error) return <Notice tone="unsure">The conversation could not be read. {view.error}</Notice>;
  return messages.some(({ toolCalls }) => toolCalls.length > 0) ? <Transcript messages={messages} /> : null;
}

/** An interaction's history, unless `ToolConversation` shows those turns too. */
export function EarlierTurns({ id, history }: { id: string; history: ResultOf<typeof MessageFields>[] }) {
  const { messages } = useTranscript(id);
  return messages.some(({ toolCalls }) => toolCalls.length > 0) ? null : <Conversation messages={history} />;
}
