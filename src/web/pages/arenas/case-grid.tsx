import { Link } from 'react-router';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { useParam } from '../../api/hooks.ts';
import { usePages, useRefreshOn } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { SearchField } from '../../ui/form.tsx';
import { oneLine } from '../../ui/format.ts';
import { Empty } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { type Arena, experimentOf } from './arena.ts';

const Cases = graphql(`
  query ArenaCases($id: ID!, $filter: ArenaCaseFilter, $first: Int = 50, $after: String) {
    node(id: $id) {
      __typename
      ... on Arena {
        cases(filter: $filter, first: $first, after: $after) {
          totalCount
          pageInfo { hasNextPage endCursor }
          nodes { item { key input } cells { key output { status } result { passed } } }
        }
      }
    }
  }
`);

type Case = Extract<ResultOf<typeof Cases>['node'], { __typename: 'Arena' }>['cases']['nodes'][number];

const FILTERS: Record<string, SchemaType<'ArenaCaseFilter'>> = {
  All: {},
  Contested: { contested: true },
  Failed: { failed: true },
  Flaky: { flaky: true },
};

function Outcome({ trials }: { trials: Case['cells'] }) {
  if (trials.every(({ output }) => output.status === 'MISSING')) return <Badge>Not run</Badge>;
  if (trials.every(({ output }) => output.status === 'FAILED')) return <Badge tone="bad">Call failed</Badge>;
  if (trials.every(({ result }) => result?.passed == null)) return <Badge tone="unsure">Not scored</Badge>;
  const passed = trials.filter(({ result }) => result?.passed).length;
  const unscored = trials.filter(({ result }) => result?.passed == null).length;
  if (unscored > 0)
    return (
      <Badge tone="unsure">
        {passed} passed, {unscored} unscored
      </Badge>
    );
  const tone = passed === trials.length ? 'good' : passed === 0 ? 'bad' : 'unsure';
  return (
    <Badge tone={tone}>{trials.length > 1 ? `${passed} of ${trials.length}` : passed ? 'Passed' : 'Failed'}</Badge>
  );
}

/** A row for each case and a column for each model. A cell leads to that model's answer. It is read again when `progress` changes. */
export function CaseGrid({ arena, progress }: { arena: Arena; progress: number }) {
  const { path } = useProject();
  const [show, setShow] = useParam('cases', 'All');
  const [tag, setTag] = useParam('tag');
  const pages = usePages(
    Cases,
    { id: arena.id, filter: { ...FILTERS[show], tag: tag || null } },
    ({ node }) => node?.__typename === 'Arena' && node.cases,
  );
  useRefreshOn(pages, progress);
  const models = arena.entries.map(
    ({ key }): Column<Case> => ({
      header: key,
      cell: ({ item, cells }) => (
        <Link to={`${path}/experiments/${experimentOf(arena, key)}?${new URLSearchParams({ item: item.key })}`}>
          <Outcome trials={cells.filter((cell) => cell.key === key)} />
        </Link>
      ),
    }),
  );
  return (
    <section className="stack">
      <div className="row spread">
        <h2>Cases</h2>
        <div className="row">
          <SearchField label="With the tag" value={tag} onChange={setTag} />
          <Segmented
            label="Cases to show"
            value={show}
            onChange={setShow}
            options={Object.keys(FILTERS).map((value) => ({ value, label: value }))}
          />
        </div>
      </div>
      <Table
        label="Cases by model"
        pages={pages}
        rowKey={({ item }) => item.key}
        columns={[
          { header: 'Case', cell: ({ item }) => item.key },
          { header: 'Input', width: '2fr', cell: ({ item }) => oneLine(item.input) },
          ...models,
        ]}
        empty={<Empty title="No case matches" />}
      />
    </section>
  );
}
