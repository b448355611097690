import { GitCompareArrows } from 'lucide-react';
import { useSearchParams } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox, Select } from '../../ui/form.tsx';
import { Empty, QueryState } from '../../ui/states.tsx';
import { AnalyticsHeader, useRangedFilter } from './analytics-header.tsx';
import { ReleaseReport, ReleaseReportFields, useDirections } from './release-report.tsx';

const Releases = graphql(`
  query Releases($slug: String!, $filter: TraceFilter) {
    project(slug: $slug) {
      traceGroups(by: [{ field: RELEASE }, { field: HOUR }], filter: $filter, orderBy: { figure: TIME }, first: 1000) { nodes { keys } }
      all: traceGroups(by: [{ field: RELEASE }], filter: $filter, first: 1000) { nodes { keys } }
    }
  }
`);

const CompareReleases = graphql(
  `query CompareReleases($slug: String!, $baseline: String!, $candidate: String!, $filter: TraceFilter,
    $clusterBy: TraceCluster!, $weighEqually: Boolean!, $directions: [MeasureDirectionInput!]) {
    project(slug: $slug) {
      productionComparison(baseline: { release: $baseline }, candidate: { release: $candidate }, filter: $filter,
        clusterBy: $clusterBy, weighEqually: $weighEqually, directions: $directions) { ...ReleaseReportFields }
    }
  }`,
  [ReleaseReportFields],
);

export function ReleasesPage() {
  const { slug } = useProject();
  // Among only the traces that failed, a release that fails far more often would seem no worse.
  const filter = { ...useRangedFilter(), status: undefined, score: undefined };
  const releases = useView(Releases, { slug, filter });
  const { traceGroups: latest, all } = releases.data?.project ?? {};
  const [params] = useSearchParams();
  // Those that ran last come first, and the first two are compared unless others are chosen.
  const seen = [...(latest?.nodes ?? []), ...(all?.nodes ?? [])].flatMap(({ keys }) => keys[0] || []);
  const names = [...new Set([...seen, ...params.getAll('candidate'), ...params.getAll('baseline')])];
  const [candidate, setCandidate] = useParam(
    'candidate',
    names.find((name) => name !== params.get('baseline')),
  );
  const [baseline, setBaseline] = useParam(
    'baseline',
    names.find((name) => name !== candidate),
  );
  const [cluster, setCluster] = useParam('cluster', 'user');
  const [equally, setEqually] = useParam('equally');
  const unit = cluster === 'session' ? 'session' : 'user';
  const { directions, forget } = useDirections();
  const ready = Boolean(releases.data && candidate && baseline);
  const view = useView(
    CompareReleases,
    {
      ...{ slug, baseline, candidate, filter },
      clusterBy: unit === 'session' ? 'SESSION' : 'USER',
      weighEqually: Boolean(equally),
      directions,
    },
    { pause: !ready },
  );
  return (
    <>
      <AnalyticsHeader operation={view.operation} byOutcome={false} />
      <QueryState view={releases}>
        {() =>
          ready ? (
            <>
              <div className="row">
                <Select inline label="Baseline" value={baseline} options={names} onChange={setBaseline} />
                <Select inline label="Candidate" value={candidate} options={names} onChange={setCandidate} />
                <Select inline label="Cluster by" value={unit} options={['user', 'session']} onChange={setCluster} />
                <Checkbox
                  label={`Weigh each ${unit} equally`}
                  checked={Boolean(equally)}
                  onChange={(on) => setEqually(on ? 'true' : null)}
                />
                {directions.length > 0 && <Button onClick={forget}>Forget the stated directions</Button>}
              </div>
              <QueryState view={view}>
                {({ project }) => project && <ReleaseReport comparison={project.productionComparison} />}
              </QueryState>
            </>
          ) : (
            <Empty title="There are not two releases in this range" icon={GitCompareArrows}>
              A trace names its release in <code>service.version</code>.
            </Empty>
          )
        }
      </QueryState>
    </>
  );
}
