import { useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { listed } from '../../../base/words.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form } from '../../ui/form.tsx';
import { counted } from '../../ui/format.ts';
import { Notice, QueryState } from '../../ui/states.tsx';
import type { Experiment } from './experiment.ts';

const Uses = graphql(`
  query ExperimentUses($slug: String!, $id: ID!) {
    node(id: $id) { __typename ... on Experiment { usedBy runHistory(first: 0) { totalCount } } }
    project(slug: $slug) { experiments(filter: { baselineId: $id }, first: 10) { totalCount nodes { id name } } }
  }
`);

const Delete = graphql(`mutation DeleteExperiment($id: ID!) { deleteExperiment(id: $id) { deletedId } }`);

interface ObstaclesProps {
  experiment: Experiment;
  usedBy: string[];
  candidates?: { totalCount: number; nodes: { id: string; name: string }[] };
}

/** What would lose something if the experiment went, each with the page where that can be changed. */
function Obstacles({ experiment: { id, aliases, arenaEntry }, usedBy, candidates }: ObstaclesProps) {
  const { path } = useProject();
  return (
    <>
      <Notice tone="bad">It cannot be deleted while it is used by {listed(usedBy)}.</Notice>
      <ul className="plain-list">
        {aliases.map(({ name }) => (
          <li key={name}>
            <p>
              Gates against <strong>{name}</strong> would have no baseline.{' '}
              <Link to={`${path}/aliases`}>Move or delete the alias</Link>.
            </p>
          </li>
        ))}
        {usedBy.some((use) => use.includes('decision')) && (
          <li>
            <p>
              A recorded decision would lose the results that it rests on. An admin can{' '}
              <Link to={`${path}/decisions?experiment=${id}`}>delete those decisions</Link>.
            </p>
          </li>
        )}
        {candidates?.nodes.map((candidate) => (
          <li key={candidate.id}>
            <p>
              It is the baseline of <Link to={`${path}/experiments/${candidate.id}?tab=setup`}>{candidate.name}</Link>.
              Choose another there.
            </p>
          </li>
        ))}
        {arenaEntry && (
          <li>
            <p>
              The arena <Link to={`${path}/arenas/${arenaEntry.arena.id}`}>{arenaEntry.arena.name}</Link> would lose a
              model. Delete the arena first.
            </p>
          </li>
        )}
      </ul>
    </>
  );
}

function DeleteDialog({ experiment, onClose }: { experiment: Experiment; onClose(): void }) {
  const { id, name, outputCount } = experiment;
  const { slug, path } = useProject();
  const navigate = useNavigate();
  const view = useView(Uses, { slug, id });
  const { run, error } = useAction(Delete);
  async function remove() {
    if (await run({ id })) await navigate(`${path}/experiments`);
  }
  return (
    <Dialog title={`Delete the experiment ${name}?`} description="This cannot be undone." onClose={onClose}>
      <QueryState view={view}>
        {({ node, project }) =>
          node?.__typename === 'Experiment' && (
            <Form
              needs="WRITE"
              destructive
              submitLabel="Delete"
              onSubmit={remove}
              error={error}
              disabled={node.usedBy.length > 0}
              actions={<Button onClick={onClose}>Cancel</Button>}
            >
              <Notice tone="unsure">
                {`Its ${counted(outputCount, 'output')} and ${counted(node.runHistory.totalCount, 'run')} go with it, with their results and reviews. Pairwise runs against it lose their baseline. The dataset stays.`}
              </Notice>
              {node.usedBy.length > 0 && (
                <Obstacles experiment={experiment} usedBy={node.usedBy} candidates={project?.experiments} />
              )}
            </Form>
          )
        }
      </QueryState>
    </Dialog>
  );
}

export function DeleteExperiment({ experiment }: { experiment: Experiment }) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button
        needs="WRITE"
        variant="danger"
        aria-label={`Delete the experiment ${experiment.name}`}
        onClick={() => setAsking(true)}
      >
        Delete
      </Button>
      {asking && <DeleteDialog experiment={experiment} onClose={() => setAsking(false)} />}
    </>
  );
}
