import { History } from 'lucide-react';
import { useEffect } from 'react';
import { useSearchParams } from 'react-router';
import type { SchemaType } from '../../../sdk/graphql.ts';
import { useDrawer } from '../../api/drawer.ts';
import { useSetParams } from '../../api/hooks.ts';
import type { Pages } from '../../api/paging.ts';
import { SearchField, Select, TextField } from '../../ui/form.tsx';
import { formatTime, sentenceCase } from '../../ui/format.ts';
import { Empty, Notice } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Actor, type Entry, EntryDialog } from './entry.tsx';

const ACTIONS: SchemaType<'ActivityAction'>[] = [
  'CREATED',
  'CHANGED',
  'MOVED',
  'RECORDED',
  'PROMOTED',
  'ARCHIVED',
  'RESTORED',
  'REVOKED',
  'DELETED',
];

/** The types of subject under each choice. */
const KINDS: Record<string, string[]> = {
  Policies: ['ReleasePolicy'],
  Aliases: ['ExperimentAlias', 'AppConfigAlias'],
  Decisions: ['ReleaseDecision'],
  Datasets: ['Dataset', 'Media'],
  Experiments: ['Experiment', 'EvaluationRun', 'Arena', 'AppConfig'],
  Metrics: ['MetricsSet', 'Evaluator', 'ModelCache'],
  'Live rules': ['LiveRule'],
  Monitors: ['Monitor'],
  Traffic: ['Trace', 'LiveInteraction'],
  Reviews: ['Review', 'ReviewQueue', 'ReviewQueueItem', 'Audit'],
  People: ['Member', 'Invitation', 'User', 'UserSession', 'PasswordReset'],
  Keys: ['ApiKey'],
  Projects: ['Project'],
};

/** The start of a day in the browser's time zone, or of one that many days later. */
function startOf(day: string | null, later = 0): string | undefined {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + later);
  return date.toJSON() ?? undefined;
}

export function useActivityFilter(): SchemaType<'ActivityFilter'> {
  const [params] = useSearchParams();
  const action = ACTIONS.find((known) => known === params.get('action'));
  return {
    subjectName: params.get('name') ?? undefined,
    actorName: params.get('by') ?? undefined,
    actions: action && [action],
    subjectTypes: Object.entries(KINDS).find(([kind]) => kind === params.get('kind'))?.[1],
    from: startOf(params.get('from')),
    to: startOf(params.get('to'), 1),
  };
}

export function ActivityLog({ pages, withProjects }: { pages: Pages<Entry>; withProjects?: boolean }) {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const bind = (name: string) => ({
    value: params.get(name) ?? '',
    onChange: (value: string) => setParams({ [name]: value }),
  });
  const [opened, open] = useDrawer('entry');
  const entry = pages.rows?.find(({ number }) => String(number) === opened);
  // The newest come first, so a linked entry with a lower number is on a later page.
  const isFurther = Boolean(opened) && !entry && pages.hasMore && Number(pages.rows?.at(-1)?.number) > Number(opened);
  useEffect(() => {
    if (isFurther) pages.loadMore();
  });
  const actions = ACTIONS.map((value) => ({ value, label: sentenceCase(value) }));
  return (
    <>
      <div className="row">
        <SearchField label="Search by name" {...bind('name')} />
        <SearchField label="Search by person or key" {...bind('by')} />
      </div>
      <div className="row">
        <Select inline label="Action" {...bind('action')} options={[{ value: '', label: 'Any' }, ...actions]} />
        <Select inline label="Kind" {...bind('kind')} options={[{ value: '', label: 'Any' }, ...Object.keys(KINDS)]} />
        <TextField inline label="From" type="date" {...bind('from')} />
        <TextField inline label="To" type="date" {...bind('to')} />
      </div>
      <Notice tone="unsure">
        {opened && pages.rows && !entry && !isFurther && `Entry ${opened} is not in this list.`}
      </Notice>
      <Table
        label="Activity"
        pages={pages}
        rowKey={({ number }) => String(number)}
        selectedKey={opened}
        onOpen={({ number }) => open(String(number))}
        columns={[
          { header: 'When', width: 180, cell: ({ createdAt }) => formatTime(createdAt) },
          ...(withProjects ? [{ header: 'Project', width: 120, cell: ({ projectSlug }: Entry) => projectSlug }] : []),
          { header: 'Who', cell: (entry) => <Actor entry={entry} /> },
          { header: 'What', width: '2fr', cell: ({ summary }) => summary },
        ]}
        empty={<Empty title={params.size > 0 ? 'No entry matches' : 'Nothing has been changed yet'} icon={History} />}
      />
      {entry && <EntryDialog entry={entry} onClose={() => open(null)} />}
    </>
  );
}
