import { ClipboardCheck } from 'lucide-react';
import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { usePages } from '../../api/paging.ts';
import { useReviewer } from '../../api/reviewer.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { counted, oneLine } from '../../ui/format.ts';
import { ReviewerName } from '../../ui/reviewer-name.tsx';
import { Empty, ErrorState, Loading, Notice } from '../../ui/states.tsx';
import { LiveHeader } from '../live/live-header.tsx';
import { sessionAddress } from '../traces/cells.tsx';
import { ScoreBadge, ScoreBrief } from '../traces/scores.tsx';
import { ReviewFields } from './review.ts';
import { OneReview, Outcome } from './review-list.tsx';

const ListedReview = graphql(
  `fragment ListedReview on Review {
    ...ReviewFields
    trace { traceId name }
    queueItem { id excerpt queue { id name } }
    judgedScore {
      ...ScoreBrief traceId spanId sessionId resolution { status }
      liveInteraction { id question } span { name } trace { name input }
    }
    result { trial item { key } run { name experiment { id name } } resolution { status } }
  }`,
  [ReviewFields, ScoreBrief],
);
const MyReviews = graphql(
  `query MyReviews($slug: String!, $reviewer: String, $first: Int = 25, $after: String) {
    project(slug: $slug) {
      myReviews(reviewer: $reviewer, first: $first, after: $after) {
        totalCount pageInfo { hasNextPage endCursor } nodes { ...ListedReview }
      }
    }
  }`,
  [ListedReview],
);

/** The page that shows what was reviewed, and a few words for it. */
function subjectOf(review: ResultOf<typeof ListedReview>, path: string): { to?: string; words: string } {
  const { judgedScore: score, result, trace, queueItem } = review;
  if (queueItem) {
    const { id, excerpt, queue } = queueItem;
    return { to: `${path}/queues/${queue.id}?show=Mine&item=${id}`, words: `In ${queue.name}: ${excerpt}` };
  }
  const toTrace = (traceId: string, spanId: string | null) =>
    `${path}/traces/${traceId}${spanId ? `?span=${spanId}` : ''}`;
  if (result) {
    const { run, item, trial } = result;
    const query = new URLSearchParams({ metric: run.name, item: item.key, trial: String(trial) });
    return {
      to: `${path}/experiments/${run.experiment.id}?${query}`,
      words: `${run.name} on ${item.key} in ${run.experiment.name}`,
    };
  }
  if (trace) return { to: toTrace(trace.traceId, review.spanId), words: `The trace ${trace.name}` };
  if (score?.span && score.traceId)
    return { to: toTrace(score.traceId, score.spanId), words: `The span ${score.span.name}` };
  if (score?.liveInteraction) {
    const { id, question } = score.liveInteraction;
    return {
      to: `${path}/live/interactions?${new URLSearchParams({ interaction: id })}`,
      words: oneLine(question) || 'An interaction',
    };
  }
  if (score?.trace && score.traceId)
    return {
      to: toTrace(score.traceId, score.spanId),
      words: oneLine(score.trace.input) || `The trace ${score.trace.name}`,
    };
  if (score?.sessionId) return { to: sessionAddress(path, score.sessionId), words: `The session ${score.sessionId}` };
  return { words: score ? 'What was judged is not stored' : 'A trace that was removed' };
}

export function MyReviewsPage() {
  const { slug, path } = useProject();
  const pages = usePages(MyReviews, { slug, reviewer: useReviewer() }, (data) => data.project?.myReviews);
  const { rows, error, totalCount = 0 } = pages;
  return (
    <>
      <LiveHeader operation={pages.operation} />
      <div className="row spread">
        <p className="muted">{rows && `${counted(totalCount, 'review')}, newest first`}</p>
        <ReviewerName />
      </div>
      {!rows && (error ? <ErrorState message={error} onRetry={pages.refresh} /> : <Loading />)}
      {rows && (
        <div className="card stack">
          {rows.length === 0 && <Empty title="You have reviewed nothing yet" icon={ClipboardCheck} />}
          <ul className="plain-list">
            {rows.map((review) => {
              const { to, words } = subjectOf(review, path);
              return (
                <li key={review.id}>
                  <div className="row">
                    {review.judgedScore && <ScoreBadge score={review.judgedScore} />}
                    {to ? <Link to={to}>{words}</Link> : <span className="muted">{words}</span>}
                    <Outcome status={(review.judgedScore ?? review.result)?.resolution.status} />
                  </div>
                  <OneReview review={review} fixed={review.queueItem !== null} />
                </li>
              );
            })}
          </ul>
          <Notice tone="bad">{error}</Notice>
          {pages.hasMore && <Button onClick={pages.loadMore}>Show earlier ones</Button>}
        </div>
      )}
    </>
  );
}
