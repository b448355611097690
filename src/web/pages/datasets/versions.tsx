import { Minus, Pencil, Plus } from 'lucide-react';
import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useDrawer } from '../../api/drawer.ts';
import { useParam } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { Badge } from '../../ui/badge.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Select } from '../../ui/form.tsx';
import { counted, oneLine, sentenceCase } from '../../ui/format.ts';
import { Ago, Card } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { TextDiff } from '../../ui/text-diff.tsx';
import { type Dataset, ItemFields, latestVersion } from './dataset.ts';

const VersionDiff = graphql(
  `query VersionDiff($id: ID!, $from: Int!, $to: Int!, $change: ItemChange, $first: Int = 100, $after: String) {
    node(id: $id) {
      __typename
      ... on Dataset {
        diff(from: $from, to: $to) {
          items(change: $change, first: $first, after: $after) {
            totalCount
            pageInfo { hasNextPage endCursor }
            nodes { key change changedFields before { ...ItemFields } after { ...ItemFields } }
          }
        }
      }
    }
  }`,
  [ItemFields],
);

const LOOKS = {
  ADDED: { tone: 'good', icon: Plus },
  CHANGED: { tone: 'unsure', icon: Pencil },
  REMOVED: { tone: 'bad', icon: Minus },
} as const;
const CHANGES = ['ADDED', 'CHANGED', 'REMOVED'] as const;
const FIELDS = ['input', 'expectedOutput', 'context', 'metadata', 'tags', 'weight', 'evalType'] as const;

function Diff({ dataset }: { dataset: Dataset }) {
  const [to, setTo] = useParam('to', String(latestVersion(dataset)));
  const [from, setFrom] = useParam('from', String(Math.max(1, Number(to) - 1)));
  const [shown, setShown] = useParam('change');
  const change = CHANGES.find((each) => each === shown);
  const pages = usePages(
    VersionDiff,
    { id: dataset.id, from: Number(from), to: Number(to), change },
    ({ node }) => node?.__typename === 'Dataset' && node.diff.items,
  );
  const [openKey, open] = useDrawer('changed');
  const opened = pages.rows?.find(({ key }) => key === openKey);
  const options = dataset.versions.nodes.map(({ number }) => ({ value: String(number), label: `v${number}` }));
  return (
    <div className="stack">
      <div className="row">
        <Select inline label="Changes from" value={from} onChange={setFrom} options={options} />
        <Select inline label="to" value={to} onChange={setTo} options={options} />
        <Select
          inline
          label="Show"
          value={change ?? ''}
          onChange={setShown}
          options={[{ value: '', label: 'All' }, ...CHANGES.map((value) => ({ value, label: sentenceCase(value) }))]}
        />
      </div>
      <Table
        label="Changed items"
        pages={pages}
        rowKey={({ key }) => key}
        onOpen={({ key }) => open(key)}
        columns={[
          {
            header: 'Change',
            width: 116,
            cell: ({ change }) => <Badge {...LOOKS[change]}>{sentenceCase(change)}</Badge>,
          },
          { header: 'Key', cell: ({ key }) => key },
          { header: 'Input', width: '2fr', cell: ({ before, after }) => oneLine((after ?? before)?.input) },
          { header: 'Fields', cell: ({ changedFields }) => changedFields.join(', ') },
        ]}
        empty={<Empty title={change ? `No item was ${change.toLowerCase()}` : 'These versions hold the same items'} />}
      />
      {opened && (
        <Dialog shape="wide" title={opened.key} onClose={() => open(null)}>
          {FIELDS.filter(
            (field) => oneLine(opened.before?.[field] ?? opened.after?.[field]) || opened.changedFields.includes(field),
          )
            .filter((field) => opened.change !== 'CHANGED' || opened.changedFields.includes(field))
            .map((field) => (
              <TextDiff
                key={field}
                labels={[`${field} in v${from}`, `${field} in v${to}`]}
                before={opened.before?.[field]}
                after={opened.after?.[field]}
              />
            ))}
        </Dialog>
      )}
    </div>
  );
}

export function Versions({ dataset }: { dataset: Dataset }) {
  return (
    <div className="with-aside">
      {latestVersion(dataset) > 1 ? (
        <Diff dataset={dataset} />
      ) : (
        <div className="card">
          <Empty title="There is only one version">
            An experiment freezes the version it runs on, and the next edit makes a new one.
          </Empty>
        </div>
      )}
      <Card title="History">
        <ul className="plain-list">
          {dataset.versions.nodes.map(({ number, itemCount, frozen, createdAt }) => (
            <li key={number}>
              <div className="row spread">
                <Link to={`?version=${number}`}>Version {number}</Link>
                <Badge>{frozen ? 'Frozen' : 'Open to edits'}</Badge>
              </div>
              <small>
                {counted(itemCount, 'item')} · <Ago time={createdAt} />
              </small>
            </li>
          ))}
        </ul>
      </Card>
    </div>
  );
}
