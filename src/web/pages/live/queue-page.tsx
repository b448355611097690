import { CheckCheck } from 'lucide-react';
import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useParam } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { SearchField } from '../../ui/form.tsx';
import { Empty } from '../../ui/states.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { LiveHeader } from './live-header.tsx';
import { ReviewQueue } from './review-queue.tsx';
import { QueuedScore } from './subject.tsx';

/** What "Open in GraphiQL" shows. The page itself takes these one at a time. */
const Waiting = graphql(
  `query ReviewQueue($slug: String!, $filter: ScoreFilter) {
    project(slug: $slug) { scores(filter: $filter, first: 25) { totalCount nodes { ...QueuedScore } } }
  }`,
  [QueuedScore],
);

const VERDICTS = [
  { value: 'failed', label: 'Failed' },
  { value: 'passed', label: 'Passed' },
  { value: 'all', label: 'All' },
];

export function QueuePage() {
  const { slug, path } = useProject();
  const [verdict, setVerdict] = useParam('verdict', 'failed');
  const [name, setName] = useParam('metric');
  const passed = verdict === 'all' ? undefined : verdict === 'passed';
  const filter = { judged: true, passed, name: name || undefined };
  return (
    <>
      <LiveHeader operation={{ query: Waiting, variables: { slug, filter: { ...filter, reviewed: false } } }} />
      <ReviewQueue
        of={{ filter }}
        filters={
          <>
            <Segmented label="The judge's verdict" value={verdict} onChange={setVerdict} options={VERDICTS} />
            <SearchField label="Only this metric" value={name} onChange={setName} />
          </>
        }
        empty={
          <Empty title="Nothing waits for review" icon={CheckCheck}>
            A judge’s scores on production traffic appear here as they arrive.{' '}
            <Link to={`${path}/settings/live-rules`}>A live rule</Link> takes that traffic from your traces.
          </Empty>
        }
      />
    </>
  );
}
