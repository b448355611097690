import { ListChecks, Plus } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { useView } from '../../api/hooks.ts';
import { useReviewer } from '../../api/reviewer.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { formatCount } from '../../ui/format.ts';
import { PageHeader } from '../../ui/page.tsx';
import { Empty, QueryState } from '../../ui/states.tsx';
import { aboutQueue, POLL_MS, Progress, QueueFields } from './queue.tsx';
import { QueueDialog } from './queue-dialog.tsx';

const Queues = graphql(
  `query ReviewQueues($slug: String!, $reviewer: String) {
    project(slug: $slug) { reviewQueues { ...QueueFields ownProgress(reviewer: $reviewer) { waiting } } }
  }`,
  [QueueFields],
);

export function QueuesPage() {
  const { slug, path } = useProject();
  const view = useView(Queues, { slug, reviewer: useReviewer() }, { pollMs: POLL_MS });
  const [adding, setAdding] = useState(false);
  const navigate = useNavigate();
  const can = useCan();
  return (
    <>
      <PageHeader title="Review queues" operation={view.operation}>
        <Button needs="WRITE" variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          New queue
        </Button>
      </PageHeader>
      <QueryState view={view}>
        {({ project }) =>
          project?.reviewQueues.length ? (
            <div className="halves">
              {project.reviewQueues.map((queue) => (
                <section key={queue.id} className="card stack" aria-label={queue.name}>
                  <div className="row spread unbroken">
                    <div>
                      <h2>
                        <Link to={`${path}/queues/${queue.id}`}>{queue.name}</Link>
                      </h2>
                      <small>{aboutQueue(queue)}</small>
                    </div>
                    {can('REVIEW') && queue.ownProgress.waiting > 0 && (
                      <Link className="button" to={`${path}/queues/${queue.id}/review`}>
                        Review {formatCount(queue.ownProgress.waiting)}
                      </Link>
                    )}
                  </div>
                  <Progress queue={queue} />
                </section>
              ))}
            </div>
          ) : (
            <div className="card">
              <Empty title="No review queues yet" icon={ListChecks}>
                A queue hands traces, spans, sessions, results or pairs to people, with a form to fill in for each.
              </Empty>
            </div>
          )
        }
      </QueryState>
      {adding && <QueueDialog onClose={() => setAdding(false)} onCreated={(id) => navigate(`${path}/queues/${id}`)} />}
    </>
  );
}
