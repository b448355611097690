import './traces.css';
import { MessagesSquare } from 'lucide-react';
import { Link, useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { formatCount, formatDuration } from '../../ui/format.ts';
import { PageHeader } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { AddToQueue } from '../queues/add-to-queue.tsx';
import { Cost, Moment, questionIn, sessionAddress } from './cells.tsx';
import { useRefreshWhile } from './refresh.ts';
import { ScoreBadges, ScoreBrief } from './scores.tsx';
import { SearchIndexNotice } from './search-index.tsx';
import { TraceFilterBar, useTraceFilter } from './trace-filter.tsx';
import { UnscoredCauses, UnscoredFields } from './unscored.tsx';

const Sessions = graphql(
  `query Sessions($slug: String!, $filter: TraceFilter, $first: Int = 50, $after: String) {
    project(slug: $slug) {
      sessions(filter: $filter, first: $first, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes {
          sessionId userIds endTime traceCount errors durationMs costUsd costIsPartial turnScores { name failed }
          traces(first: 1) { nodes { input } } scores { ...ScoreBrief } unscoredInteractions { ...UnscoredFields }
        }
      }
    }
  }`,
  [ScoreBrief, UnscoredFields],
);

/** Without it, a session that passed as a whole would look clean although its turns failed. */
function FailedInTurns({ scores }: { scores: { name: string; failed: number }[] }) {
  const failing = scores.filter(({ failed }) => failed > 0);
  return (
    <span title={failing.map(({ name, failed }) => `${name}: ${failed} failed in its turns`).join('\n')}>
      <Badge tone="bad">{failing.reduce((sum, { failed }) => sum + failed, 0)} failed</Badge>
    </span>
  );
}

export function SessionsPage() {
  const { slug, path } = useProject();
  const { filter } = useTraceFilter();
  const pages = usePages(Sessions, { slug, filter }, (data) => data.project?.sessions);
  const navigate = useNavigate();
  const filtered = Object.values(filter).some(Boolean);
  useRefreshWhile(pages.rows?.length === 0 && !filtered, pages.refresh);
  const empty = filtered ? (
    <Empty title="No session has a trace that meets these filters" />
  ) : (
    <Empty title="No sessions yet" icon={MessagesSquare}>
      Give the traces of one conversation the same <code>session.id</code>, and it appears here.
    </Empty>
  );
  return (
    <>
      <PageHeader title="Sessions" operation={pages.operation}>
        <AddToQueue many as={{ SESSION: { traces: filter } }} />
      </PageHeader>
      <TraceFilterBar />
      {filter.search && <SearchIndexNotice onCaughtUp={pages.refresh} />}
      <UnscoredCauses interactions={pages.rows?.flatMap(({ unscoredInteractions }) => unscoredInteractions) ?? []} />
      <Table
        label="Sessions"
        pages={pages}
        rowKey={({ sessionId }) => sessionId}
        onOpen={({ sessionId }) => navigate(sessionAddress(path, sessionId))}
        columns={[
          { header: 'Last turn', width: 140, cell: ({ endTime }) => <Moment time={endTime} /> },
          {
            header: 'Session',
            width: '0.8fr',
            cell: ({ sessionId }) => <Link to={sessionAddress(path, sessionId)}>{sessionId}</Link>,
          },
          { header: 'User', width: '0.7fr', cell: ({ userIds }) => userIds.join(', ') },
          { header: 'First input', width: '1.1fr', cell: ({ traces }) => questionIn(traces.nodes[0]?.input ?? null) },
          {
            header: 'Scores',
            width: '1.6fr',
            cell: ({ scores, turnScores, unscoredInteractions }) => (
              <ScoreBadges inRow scores={scores} unscored={unscoredInteractions}>
                {turnScores.some(({ failed }) => failed > 0) && <FailedInTurns scores={turnScores} />}
              </ScoreBadges>
            ),
          },
          { header: 'Turns', width: 65, numeric: true, cell: ({ traceCount }) => formatCount(traceCount) },
          { header: 'Errors', width: 65, numeric: true, cell: ({ errors }) => errors > 0 && formatCount(errors) },
          { header: 'Duration', width: 90, numeric: true, cell: ({ durationMs }) => formatDuration(durationMs) },
          {
            header: 'Cost',
            width: 112,
            numeric: true,
            cell: ({ costUsd, costIsPartial }) => <Cost usd={costUsd} isPartial={costIsPartial} />,
          },
        ]}
        empty={empty}
      />
    </>
  );
}
