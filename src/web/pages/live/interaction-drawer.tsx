import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { StatusBadge } from '../../ui/badge.tsx';
import { MessageFields } from '../../ui/conversation.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { answerOrCalls } from '../../ui/format.ts';
import { Answer } from '../../ui/reasoning.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';
import { sessionAddress } from '../traces/cells.tsx';
import { ErrorsAndSkips, LiveResultFields, ScoreButton } from '../traces/live-results.tsx';
import { DocumentFields, Documents } from '../traces/material.tsx';
import { PromoteButton } from '../traces/promote-dialog.tsx';
import { ScoreFields, ScoreList } from '../traces/scores.tsx';
import { EarlierTurns, ToolConversation } from '../traces/transcripts.tsx';
import { UnscoredBadges } from '../traces/unscored.tsx';

const Interaction = graphql(
  `query Interaction($id: ID!) {
    node(id: $id) {
      __typename
      ... on LiveInteraction {
        id subject question answer toolCalls { name arguments } traceId spanId sessionId judgeStatus whyNotScored results { ...LiveResultFields }
        history { ...MessageFields } documents { ...DocumentFields } scores { ...ScoreFields }
      }
    }
  }`,
  [MessageFields, DocumentFields, ScoreFields, LiveResultFields],
);
const DeleteInteraction = graphql(
  'mutation DeleteInteraction($id: ID!) { deleteLiveInteraction(id: $id) { deletedId } }',
);

export function InteractionDrawer({ id, onClose }: { id: string; onClose(): void }) {
  const { path } = useProject();
  const view = useView(Interaction, { id }, { pollMs: 3_000 });
  return (
    <Dialog title="Interaction" shape="drawer" onClose={onClose}>
      <QueryState view={view}>
        {({ node }) =>
          node?.__typename === 'LiveInteraction' ? (
            <>
              <div className="row">
                <StatusBadge status={node.judgeStatus} />
                {node.judgeStatus === 'SCORED' && <UnscoredBadges interactions={[node]} />}
                <PromoteButton source={{ liveInteractionId: id }} input={node.question} answer={node.answer} />
                <ScoreButton label="Score again" subjects={{ interactionIds: [id] }} />
                {node.traceId && (
                  <Link to={`${path}/traces/${node.traceId}${node.spanId ? `?span=${node.spanId}` : ''}`}>
                    Open the {node.spanId ? 'span' : 'trace'}
                  </Link>
                )}
                {node.sessionId && <Link to={sessionAddress(path, node.sessionId)}>Open the session</Link>}
                <RemoveButton
                  mutation={DeleteInteraction}
                  id={id}
                  what="this interaction"
                  description="Its results and their reviews go with it. Its trace stays, as do test cases made from it."
                  onDone={onClose}
                />
              </div>
              {node.results.length === 0 && <Notice tone="unsure">{node.whyNotScored}</Notice>}
              <ErrorsAndSkips results={node.results} />
              <EarlierTurns id={id} history={node.history} />
              <Value label="Question" value={node.question} />
              <Answer value={answerOrCalls(node)} />
              <ToolConversation id={id} />
              <ScoreList scores={node.scores} />
              <Documents documents={node.documents} />
            </>
          ) : (
            <Empty title="There is no such interaction" />
          )
        }
      </QueryState>
    </Dialog>
  );
}
