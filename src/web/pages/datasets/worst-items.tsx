import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useDrawer } from '../../api/drawer.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Select } from '../../ui/form.tsx';
import { counted, formatCount, formatInterval, formatPercent, formatScore, oneLine } from '../../ui/format.ts';
import { ItemFilterFields, useItemFilter } from '../../ui/item-filter.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { type Dataset, latestVersion } from './dataset.ts';
import { ItemDrawer } from './item-drawer.tsx';

const DatasetMetrics = graphql(`
  query DatasetMetrics($slug: String!, $id: ID!) {
    project(slug: $slug) {
      experiments(filter: { datasetId: $id }, first: 200) { nodes { runs { name pairwise skipReason } } }
    }
  }
`);

const WorstOfDataset = graphql(`
  query WorstOfDataset($slug: String!, $metric: String!, $filter: ResultGroupFilter!, $first: Int = 200, $after: String) {
    project(slug: $slug) {
      resultGroups(by: [{ field: ITEM }], filter: $filter, orderBy: { figure: SCORE_MEAN, score: $metric, direction: ASC }, first: $first, after: $after) {
        totalCount staleRuns
        pageInfo { hasNextPage endCursor }
        nodes {
          keys warnings item { input expectedOutput }
          score(name: $metric) { mean passRate count interval { low high } }
          metrics { settingDifferences }
        }
      }
    }
  }
`);

function Ranking({ dataset, metric }: { dataset: Dataset; metric: string }) {
  const { slug } = useProject();
  const [itemKey, setItemKey] = useDrawer('item');
  const [staleRuns, setStaleRuns] = useState(0);
  const filter = { ...useItemFilter(), experiments: { datasetId: dataset.id }, metrics: [metric] };
  const pages = usePages(WorstOfDataset, { slug, metric, filter }, ({ project }) => {
    setStaleRuns(project?.resultGroups.staleRuns ?? 0);
    return project?.resultGroups;
  });
  const differences = new Set(pages.rows?.flatMap(({ metrics }) => metrics.flatMap((each) => each.settingDifferences)));
  return (
    <>
      <Notice tone="unsure">
        {differences.size > 0 && `These means mix runs that were scored differently: ${[...differences].join('; ')}.`}
      </Notice>
      <Notice>
        {staleRuns > 0 && `Left out: ${counted(staleRuns, 'experiment')} whose outputs changed after scoring.`}
      </Notice>
      <Table
        label={`Worst items on ${metric}`}
        pages={pages}
        rowKey={({ keys }) => String(keys[0])}
        selectedKey={itemKey}
        onOpen={({ keys }) => setItemKey(keys[0] ?? null)}
        columns={[
          {
            header: 'Key',
            cell: ({ keys, warnings }) => (
              <span title={warnings.join('\n')}>
                {warnings.length > 0 && <Badge tone="unsure">Note</Badge>} {keys[0]}
              </span>
            ),
          },
          { header: 'Input', width: '2fr', cell: ({ item }) => oneLine(item?.input) },
          { header: 'Expected', cell: ({ item }) => oneLine(item?.expectedOutput) },
          { header: 'Mean', width: 70, numeric: true, cell: ({ score }) => formatScore(score?.mean) },
          {
            header: '95% interval',
            width: 140,
            numeric: true,
            cell: ({ score }) => formatInterval(score?.interval ?? null),
          },
          { header: 'Passed', width: 80, numeric: true, cell: ({ score }) => formatPercent(score?.passRate) },
          { header: 'Experiments', width: 110, numeric: true, cell: ({ score }) => formatCount(score?.count ?? 0) },
        ]}
        empty={<Empty title="No scored item matches" />}
      />
      {itemKey && (
        <ItemDrawer
          key={itemKey}
          dataset={dataset}
          version={latestVersion(dataset)}
          itemKey={itemKey}
          onClose={(changes) => setItemKey(null, changes)}
        />
      )}
    </>
  );
}

/** An item that every experiment fails is often a wrong expected output, so its row opens the item for editing. */
export function WorstItems({ dataset }: { dataset: Dataset }) {
  const { slug } = useProject();
  const [asked, setMetric] = useParam('metric');
  const view = useView(DatasetMetrics, { slug, id: dataset.id });
  return (
    <QueryState view={view}>
      {({ project }) => {
        const runs = project?.experiments.nodes.flatMap((experiment) => experiment.runs) ?? [];
        const names = [...new Set(runs.filter((run) => !run.pairwise && !run.skipReason).map(({ name }) => name))];
        const metric = names.find((name) => name === asked) ?? names[0];
        if (!metric) return <Empty title="No experiment on this dataset has been scored" />;
        return (
          <>
            <div className="row">
              <Select inline label="Metric" value={metric} onChange={setMetric} options={names} />
              <ItemFilterFields label="Search items" id={dataset.id} />
            </div>
            <Ranking dataset={dataset} metric={metric} />
          </>
        );
      }}
    </QueryState>
  );
}
