import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { useView } from '../../api/hooks.ts';
import { useReviewer } from '../../api/reviewer.ts';
import { useProject } from '../../shell/project.ts';
import { counted } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';

const Waiting = graphql(`
  query WaitingReviews($slug: String!, $reviewer: String) {
    project(slug: $slug) { reviewQueues { ownProgress(reviewer: $reviewer) { waiting } } }
  }
`);

/** An invitation leads to the home page, and nothing else tells a reviewer that there is work. */
export function WaitingReviews() {
  const { slug, path } = useProject();
  const can = useCan();
  const view = useView(Waiting, { slug, reviewer: useReviewer() }, { pause: !can('REVIEW') });
  const waiting = view.data?.project?.reviewQueues.reduce((sum, { ownProgress }) => sum + ownProgress.waiting, 0);
  if (!waiting || !can('REVIEW')) return null;
  return (
    <Notice>
      You have{' '}
      <Link className="link" to={`${path}/queues`}>
        {counted(waiting, 'item')} to review
      </Link>
      .
    </Notice>
  );
}
