import { CheckCheck } from 'lucide-react';
import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useParam } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { SearchField } from '../../ui/form.tsx';
import { Empty } from '../../ui/states.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { LiveHeader } from './live-header.tsx';
import { ReviewQueue } from './review-queue.tsx';
import { QueuedScore } from './subject.tsx';

const Queue = graphql(
  `query ReviewQueue($slug: String!, $filter: ScoreFilter, $first: Int = 25, $after: String) {
    project(slug: $slug) {
      scores(filter: $filter, first: $first, after: $after) { totalCount pageInfo { hasNextPage endCursor } nodes { ...QueuedScore } }
    }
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
  const filter = { judged: true, reviewed: false, passed, name: name || undefined };
  const pages = usePages(Queue, { slug, filter }, (data) => data.project?.scores);
  return (
    <>
      <LiveHeader operation={pages.operation} />
      <div className="row">
        <Segmented label="The judge's verdict" value={verdict} onChange={setVerdict} options={VERDICTS} />
        <SearchField label="Only this metric" value={name} onChange={setName} />
      </div>
      <ReviewQueue
        key={`${verdict} ${name}`}
        pages={pages}
        empty={
          <Empty title="Nothing waits for review" icon={CheckCheck}>
            A judge’s scores on production traffic queue here.{' '}
            <Link to={`${path}/settings/live-rules`}>A live rule</Link> takes that traffic from your traces.
          </Empty>
        }
      />
    </>
  );
}
