import { ListPlus } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate, useParams } from 'react-router';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { client } from '../../api/client.ts';
import { useView } from '../../api/hooks.ts';
import { useReviewer } from '../../api/reviewer.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { ExportMenu } from '../../ui/export-menu.tsx';
import { counted, formatCount } from '../../ui/format.ts';
import { Card, PageHeader } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { FindingsFields, QuestionFindings } from './findings.tsx';
import { JudgeTestDialog } from './judge-test-dialog.tsx';
import { PromoteItems } from './promote-items.tsx';
import { aboutQueue, POLL_MS, Progress, pluralOf, QueueFields, type Subject } from './queue.tsx';
import { QueueDialog } from './queue-dialog.tsx';
import { QueueItems } from './queue-items.tsx';
import { rememberQueue } from './recent-queues.ts';

const OneQueue = graphql(
  `query ReviewQueue($id: ID!, $reviewer: String) {
    node(id: $id) {
      __typename
      ... on ReviewQueue {
        ...QueueFields ownProgress(reviewer: $reviewer) { waiting skipped } reviewers { name reviews } findings { ...FindingsFields }
      }
    }
  }`,
  [QueueFields, FindingsFields],
);
const Export = graphql(`
  query ExportQueue($id: ID!, $format: FileFormat!, $perReview: Boolean) {
    node(id: $id) { __typename ... on ReviewQueue { export(format: $format, perReview: $perReview) { url } } }
  }
`);
const Delete = graphql('mutation DeleteQueue($id: ID!) { deleteReviewQueue(id: $id) { deletedId } }');

type Queue = Extract<ResultOf<typeof OneQueue>['node'], { __typename: 'ReviewQueue' }>;

/** Where each kind of subject is listed, with its "Add to queue". */
const LISTS: Record<Subject, string> = {
  TRACE: 'traces',
  SPAN: 'traces',
  SESSION: 'sessions',
  RESULT: 'experiments',
  PAIR: 'compare',
};

function Uses({ queue }: { queue: Queue }) {
  const [testing, setTesting] = useState(false);
  const linkTo = (perReview: boolean) => async (format: SchemaType<'FileFormat'>) => {
    const { data, error } = await client.query(Export, { id: queue.id, format, perReview });
    return error ?? (data?.node?.__typename === 'ReviewQueue' ? data.node.export.url : undefined);
  };
  return (
    <>
      {queue.progress.finished > 0 && <PromoteItems queue={queue} />}
      {queue.progress.finished > 0 && queue.questions.some(({ givesVerdict }) => givesVerdict) && (
        <Button needs="WRITE" onClick={() => setTesting(true)}>
          Test a judge
        </Button>
      )}
      {queue.findings && <ExportMenu sources={{ Items: linkTo(false), Reviews: linkTo(true) }} />}
      {testing && <JudgeTestDialog queue={queue} onClose={() => setTesting(false)} />}
    </>
  );
}

function QueueBody({ queue }: { queue: Queue }) {
  const { path } = useProject();
  const can = useCan();
  const { progress, reviewers, findings, subject } = queue;
  const fill = can('WRITE') && (
    <Link className="button" to={`${path}/${LISTS[subject]}`} onClick={() => rememberQueue(queue.id)}>
      <ListPlus /> Find {pluralOf(subject)} to add
    </Link>
  );
  if (progress.items === 0)
    return (
      <div className="card">
        <Empty title="This queue is empty" action={fill}>
          Fill it with “Add to queue”, on a filtered list or on the page of one {subject.toLowerCase()}.
        </Empty>
      </div>
    );
  return (
    <>
      <Card title="Progress" actions={<Uses queue={queue} />}>
        <Progress queue={queue} />
        {reviewers.length > 0 && (
          <small>
            {reviewers.map(({ name, reviews }) => `${name ?? 'Unnamed'}: ${formatCount(reviews)}`).join(' · ')}
          </small>
        )}
      </Card>
      <Notice>{!findings && 'The queue is blind, so only editors see what its reviews come to.'}</Notice>
      {progress.finished > 0 && findings?.map((one) => <QuestionFindings key={one.question.name} findings={one} />)}
      <QueueItems queue={queue} actions={fill} />
    </>
  );
}

export function QueuePage() {
  const { path } = useProject();
  const { id = '' } = useParams();
  const view = useView(OneQueue, { id, reviewer: useReviewer() }, { pollMs: POLL_MS });
  const queue = view.data?.node?.__typename === 'ReviewQueue' ? view.data.node : undefined;
  const [editing, setEditing] = useState(false);
  const navigate = useNavigate();
  const can = useCan();
  const reviews = queue?.progress.reviews ?? 0;
  return (
    <>
      <PageHeader
        title={queue?.name ?? 'Queue'}
        parent={{ to: `${path}/queues`, label: 'Review queues' }}
        description={queue && aboutQueue(queue)}
        operation={view.operation}
      >
        {queue && (
          <>
            <Button needs="WRITE" onClick={() => setEditing(true)}>
              Edit
            </Button>
            <RemoveButton
              needs={reviews > 0 ? 'ADMIN' : 'WRITE'}
              mutation={Delete}
              id={id}
              what={queue.name}
              warning={reviews > 0 ? `Its ${counted(reviews, 'review')} will be deleted with it.` : undefined}
              onDone={() => navigate(`${path}/queues`)}
            />
            {can('REVIEW') && queue.ownProgress.waiting + queue.ownProgress.skipped > 0 && (
              <Link className="button primary" to={`${path}/queues/${id}/review`}>
                Start reviewing
              </Link>
            )}
          </>
        )}
      </PageHeader>
      <QueryState view={view}>
        {() =>
          queue ? <QueueBody queue={queue} /> : <Empty title="This queue is not here">It has been deleted.</Empty>
        }
      </QueryState>
      {editing && queue && <QueueDialog queue={queue} onClose={() => setEditing(false)} />}
    </>
  );
}
