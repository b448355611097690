import { graphql } from '../../../sdk/graphql.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Select } from '../../ui/form.tsx';
import { QueryState } from '../../ui/states.tsx';
import { TrendChart, type TrendPoint } from './trend-chart.tsx';

const MetricTrends = graphql(`
  query MetricTrends($slug: String!, $datasetId: ID!) {
    project(slug: $slug) {
      experiments(first: 20, filter: { datasetId: $datasetId }) { nodes { ...TrendFields } }
      experimentAliases { nodes { experiment { ...TrendFields } } }
    }
  }
  fragment TrendFields on Experiment {
    id name createdAt stoppedEarly dataset { id } runs { name pairwise summary { mean interval { low high } } }
  }
`);

/** One dataset at a time, since means over different cases make no trend. */
export function Trends({ datasets }: { datasets: { id: string; name: string }[] }) {
  const [datasetId, setDatasetId] = useParam('dataset', datasets[0]?.id);
  const view = useView(MetricTrends, { slug: useProject().slug, datasetId });
  const project = view.data?.project;
  // What an alias points at stays in the chart, however many tries have come since.
  const aliased = project?.experimentAliases.nodes.map(({ experiment }) => experiment) ?? [];
  const shown = [...(project?.experiments.nodes ?? []), ...aliased.filter(({ dataset }) => dataset.id === datasetId)];
  const newestFirst = [...new Map(shown.map((each) => [each.id, each])).values()].sort((a, b) =>
    b.createdAt.localeCompare(a.createdAt),
  );
  const trends = new Map<string, TrendPoint[]>();
  for (const { id, name, stoppedEarly, runs } of newestFirst) {
    // Its mean is over a few items, and leans towards the verdict that it stopped for.
    if (stoppedEarly) continue;
    for (const { name: metric, pairwise, summary } of runs) {
      const { mean, interval } = summary;
      // Each win rate is against its own baseline, so they make no trend either.
      if (mean !== null && !pairwise) trends.set(metric, [{ id, name, mean, interval }, ...(trends.get(metric) ?? [])]);
    }
  }
  return (
    <section className="stack">
      <div className="row spread">
        <h2>
          Trends <small>Each experiment’s mean and 95% interval, oldest first</small>
        </h2>
        <Select
          inline
          label="Dataset"
          value={datasetId}
          onChange={setDatasetId}
          options={datasets.map(({ id, name }) => ({ value: id, label: name }))}
        />
      </div>
      <QueryState view={view}>
        {() => (
          <div className="grid">
            {[...trends].map(([metric, points]) => (
              <TrendChart key={metric} metric={metric} points={points} />
            ))}
          </div>
        )}
      </QueryState>
    </section>
  );
}
