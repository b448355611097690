import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { StatusBadge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';
import { DocumentFields, Documents, MessageFields, Messages } from '../traces/material.tsx';
import { PromoteButton } from '../traces/promote-dialog.tsx';
import { ScoreFields, ScoreList } from '../traces/scores.tsx';

const Interaction = graphql(
  `query Interaction($id: ID!) {
    node(id: $id) {
      __typename
      ... on LiveInteraction {
        question answer traceId judgeStatus whyNotScored scoreWarning
        history { ...MessageFields } documents { ...DocumentFields } scores { ...ScoreFields }
      }
    }
  }`,
  [MessageFields, DocumentFields, ScoreFields],
);
const Rescore = graphql('mutation Rescore($id: ID!) { rescoreLiveInteractions(input: { ids: [$id] }) { id } }');

export function InteractionDrawer({ id, onClose }: { id: string; onClose(): void }) {
  const { path } = useProject();
  const view = useView(Interaction, { id }, { pollMs: 3_000 });
  const rescore = useAction(Rescore);
  return (
    <Dialog title="Interaction" shape="drawer" onClose={onClose}>
      <QueryState view={view}>
        {({ node }) =>
          node?.__typename === 'LiveInteraction' ? (
            <>
              <div className="row">
                <StatusBadge status={node.judgeStatus} />
                <PromoteButton source={{ liveInteractionId: id }} input={node.question} answer={node.answer} />
                <Button busy={rescore.busy} onClick={() => rescore.run({ id })}>
                  Score again
                </Button>
                {node.traceId && <Link to={`${path}/traces/${node.traceId}`}>Open the trace</Link>}
              </div>
              <Notice tone="bad">{rescore.error}</Notice>
              <Notice tone="unsure">{node.whyNotScored ?? node.scoreWarning}</Notice>
              <Messages messages={node.history} />
              <Value label="Question" value={node.question} />
              <Value label="Answer" value={node.answer} />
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
