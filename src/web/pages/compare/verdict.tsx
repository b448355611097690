import { TriangleAlert } from 'lucide-react';
import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { counted, formatCount } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { Notice, QueryState } from '../../ui/states.tsx';
import { comparePath, LOOKS } from './change.tsx';
import { leftOutOf, type Summary, SummaryFields } from './comparison.ts';
import { DefaultBaselineFields, whyBaseline } from './default-baseline.ts';
import { MetricChanges } from './metric-changes.tsx';

/** What makes the figures of either side unfit to rely on. */
export function Doubts({ comparisons }: { comparisons: Summary[] }) {
  const errors = comparisons
    .flatMap(({ candidate, baseline }) => [candidate, baseline])
    .flatMap(({ name, runs }) => runs.flatMap(({ onlyErrors }) => (onlyErrors ? `${name}: ${onlyErrors}` : [])));
  const stops = comparisons.flatMap(({ candidate, baseline }) => [
    baseline.stoppedEarly &&
      `${baseline.name} is unfinished, so no gate passes against it. ${baseline.earlyStop?.summary ?? ''}`,
    candidate.stoppedEarly && `${candidate.name}: ${candidate.earlyStop?.summary ?? 'It stopped early.'}`,
  ]);
  return (
    <>
      <Notice tone="bad">{[...new Set(errors)].join('\n\n')}</Notice>
      <Notice tone="unsure">{[...new Set(stops)].filter(Boolean).join('\n\n')}</Notice>
    </>
  );
}

export function Verdict({ comparison }: { comparison: Summary }) {
  const { path } = useProject();
  const { headline, status, candidate, baseline, sharedItems } = comparison;
  const { tone, icon: Icon = TriangleAlert } = LOOKS[status];
  return (
    <>
      <Doubts comparisons={[comparison]} />
      <section className={`verdict card tone-${tone}`} aria-label="Verdict">
        <Icon />
        <div>
          <h2>{headline}</h2>
          <p className="muted">
            <Link to={`${path}/experiments/${candidate.id}`}>{candidate.name}</Link> against{' '}
            <Link to={`${path}/experiments/${baseline.id}`}>{baseline.name}</Link>, on{' '}
            {comparison.stoppedEarly &&
              `${formatCount(Math.max(0, ...comparison.metrics.map(({ pairs }) => pairs)))} of the `}
            {counted(sharedItems, 'paired item')} of{' '}
            <Link to={`${path}/datasets/${candidate.dataset.id}`}>{candidate.dataset.name}</Link>.{' '}
            {leftOutOf(comparison)} {candidate.description}
          </p>
        </div>
      </section>
    </>
  );
}

const BaselineOf = graphql(
  `query BaselineOf($candidate: ID!) {
    node(id: $candidate) { __typename ... on Experiment { defaultBaseline { ...DefaultBaselineFields } } }
  }`,
  [DefaultBaselineFields],
);

const Summarize = graphql(
  `query Summarize($candidate: ID!, $baseline: ID!) {
    node(id: $candidate) { __typename ... on Experiment { comparison(baselineId: $baseline) { ...SummaryFields } } }
  }`,
  [SummaryFields],
);

/** The verdict and each metric's change, for other pages. Without `baseline`, it is against the default one. */
export function VerdictAgainstBaseline({ candidate, baseline: named }: { candidate: string; baseline?: string }) {
  const { path } = useProject();
  const known = useView(BaselineOf, { candidate }, { pause: Boolean(named) });
  const usual = !named && known.data?.node?.__typename === 'Experiment' ? known.data.node.defaultBaseline : null;
  const baseline = named || (usual?.experiment.id ?? '');
  const view = useView(Summarize, { candidate, baseline }, { pause: !baseline });
  if (!baseline)
    return (
      <QueryState view={known}>
        {() => <Notice>There is no baseline on this dataset to compare with yet.</Notice>}
      </QueryState>
    );
  return (
    <QueryState view={view}>
      {({ node }) =>
        node?.__typename === 'Experiment' ? (
          <>
            <Verdict comparison={node.comparison} />
            <Card title="Changes" actions={<Link to={comparePath(path, candidate, baseline)}>Open in Compare</Link>}>
              {usual && (
                <p className="muted">
                  {usual.experiment.name} is {whyBaseline(usual)}.
                </p>
              )}
              <MetricChanges metrics={node.comparison.metrics} />
            </Card>
          </>
        ) : (
          <Notice tone="bad">The experiment has been deleted.</Notice>
        )
      }
    </QueryState>
  );
}
