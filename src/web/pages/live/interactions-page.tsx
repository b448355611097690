import { useEffect, useEffectEvent, useRef } from 'react';
import { useSubscription } from 'urql';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { useDrawer } from '../../api/drawer.ts';
import { useParam } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Select } from '../../ui/form.tsx';
import { answerOrCalls, oneLine, sentenceCase } from '../../ui/format.ts';
import { Ago } from '../../ui/page.tsx';
import { SearchBox } from '../../ui/search-box.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { ScoreButton } from '../traces/live-results.tsx';
import { ScoreBadges, ScoreBrief } from '../traces/scores.tsx';
import { causesOf, isUnscored, isWaiting, type Unscored, UnscoredFields } from '../traces/unscored.tsx';
import { InteractionDrawer } from './interaction-drawer.tsx';
import { LiveHeader } from './live-header.tsx';

const Interactions = graphql(
  `query Interactions($slug: String!, $filter: LiveInteractionFilter, $first: Int = 100, $after: String) {
    project(slug: $slug) {
      liveInteractions(filter: $filter, first: $first, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { ...UnscoredFields createdAt sessionId span { name } question answer toolCalls { name arguments } scores { ...ScoreBrief } }
      }
    }
  }`,
  [ScoreBrief, UnscoredFields],
);
const Updates = graphql(`
  subscription InteractionUpdates($projectId: ID!) { liveInteractionUpdated(projectId: $projectId) { id judgeStatus } }
`);

const VIEWS: { value: string; label: string; filter?: SchemaType<'LiveInteractionFilter'> }[] = [
  { value: 'all', label: 'All' },
  { value: 'failed', label: 'Failed a score', filter: { score: { passed: false } } },
  { value: 'unscored', label: 'Waiting or in error', filter: { unscored: true } },
  { value: 'errors', label: 'Any error', filter: { hasErrors: true } },
];
/** A reader who has scrolled further is not following the newest. */
const MOST_ROWS_FOLLOWED = 200;
const SUBJECTS: SchemaType<'LiveSubject'>[] = ['INTERACTION', 'TRACE', 'SPAN', 'SESSION'];
const SUBJECT_OPTIONS = [
  { value: '', label: 'Any' },
  ...SUBJECTS.map((value) => ({ value, label: sentenceCase(value) })),
];

function Cause({ interaction }: { interaction: Unscored }) {
  if (interaction.judgeStatus === 'PENDING') return 'It is waiting for a worker.';
  if (interaction.judgeStatus === 'RUNNING') return 'It is being scored, or waiting for a model to come back.';
  const text = causesOf([interaction])
    .map((cause) => cause.text)
    .join('\n');
  return <span title={text}>{text}</span>;
}

/** Calls back at most once a second, however busy production is. */
function useUpdates(projectId: string, onUpdate: () => void): void {
  const changed = useRef(false);
  useSubscription({ query: Updates, variables: { projectId } }, () => {
    changed.current = true;
  });
  const tick = useEffectEvent(() => {
    if (changed.current) onUpdate();
    changed.current = false;
  });
  useEffect(() => {
    const timer = setInterval(() => tick(), 1_000);
    return () => clearInterval(timer);
  }, []);
}

export function InteractionsPage() {
  const { id: projectId, slug } = useProject();
  const [search] = useParam('search');
  const [show, setShow] = useParam('show', 'all');
  const [openId, open] = useDrawer('interaction');
  const [subject, setSubject] = useParam('subject');
  const subjects = SUBJECTS.filter((known) => known === subject);
  const filter = {
    search: search || undefined,
    subject: subjects.length > 0 ? subjects : undefined,
    ...VIEWS.find(({ value }) => value === show)?.filter,
  };
  const pages = usePages(Interactions, { slug, filter }, (data) => data.project?.liveInteractions);
  const ids = pages.rows?.filter((row) => !isWaiting(row)).map(({ id }) => id) ?? [];
  const showsCauses = show === 'unscored' || show === 'errors';
  useUpdates(projectId, () => (pages.rows?.length ?? 0) <= MOST_ROWS_FOLLOWED && pages.refresh());
  return (
    <>
      <LiveHeader operation={pages.operation} />
      <div className="row">
        <SearchBox label="Search questions and answers" />
        <Segmented label="Show" value={show} onChange={setShow} options={VIEWS} />
        <Select inline label="Subject" value={subject} onChange={setSubject} options={SUBJECT_OPTIONS} />
        {showsCauses && ids.length > 0 && (
          <ScoreButton
            label={ids.length === 1 ? 'Score it again' : `Score these ${ids.length} again`}
            subjects={{ interactionIds: ids }}
          />
        )}
      </div>
      {show === 'unscored' && (
        <p className="muted">This includes those that one evaluator scored while another failed or was skipped.</p>
      )}
      <Table
        label="Interactions"
        pages={pages}
        rowKey={({ id }) => id}
        selectedKey={openId}
        onOpen={({ id }) => open(id)}
        columns={[
          { header: 'Received', width: 115, cell: ({ createdAt }) => <Ago time={createdAt} /> },
          {
            header: 'Subject',
            width: 130,
            cell: ({ subject, span, sessionId }) => `${sentenceCase(subject)} ${span?.name ?? sessionId ?? ''}`,
          },
          { header: 'Question', width: '1.5fr', cell: ({ question }) => oneLine(question) },
          showsCauses
            ? { header: 'Cause', width: '2.4fr', cell: (row) => <Cause interaction={row} /> }
            : { header: 'Answer', width: '2.4fr', cell: (row) => oneLine(answerOrCalls(row)) },
          {
            header: 'Scores',
            width: '1.6fr',
            cell: (row) => <ScoreBadges inRow scores={row.scores} unscored={isUnscored(row) ? [row] : []} />,
          },
        ]}
        empty={
          search || subject || show !== 'all' ? (
            <Empty title="No interaction meets these filters" />
          ) : (
            <Empty title="No live traffic yet">
              Send it with <code>submitLiveInteraction</code>, or let a live rule take it from your traces.
            </Empty>
          )
        }
      />
      {openId && <InteractionDrawer id={openId} onClose={() => open(null)} />}
    </>
  );
}
