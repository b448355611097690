import { Link, useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useParam } from '../../api/hooks.ts';
import { counted } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { Empty, Notice } from '../../ui/states.tsx';
import { ChangeBadge } from './change.tsx';
import { leftOutOf, type Summary, SummaryFields } from './comparison.ts';
import { ForestPlot } from './forest-plot.tsx';
import { hasFinding, Uncompared } from './metric-changes.tsx';
import { searchFor } from './pickers.tsx';
import { SideBySideCases } from './side-by-side-cases.tsx';
import { Doubts } from './verdict.tsx';

export const CompareSeveral = graphql(
  `query CompareSeveral($baseline: ID!, $candidates: [ID!]!, $clusterBy: String) {
    node(id: $baseline) {
      __typename
      ... on Experiment { sideBySide(candidateIds: $candidates, clusterBy: $clusterBy) { comparisons { ...SummaryFields } } }
    }
  }`,
  [SummaryFields],
);

export function SideBySide({ comparisons }: { comparisons: Summary[] }) {
  const navigate = useNavigate();
  const [cluster] = useParam('cluster');
  const baseline = comparisons[0]?.baseline;
  if (!baseline) return null;
  const alone = (id: string) => searchFor({ baseline: baseline.id, candidates: [id] });
  const names = comparisons.map(({ candidate }) => candidate.name);
  // Several experiments may have one name, and the reader must still tell them apart.
  const numbered = new Set([baseline.name, ...names]).size <= names.length;
  const candidates = comparisons.map(({ candidate, metrics }, at) => ({
    id: candidate.id,
    name: numbered ? `${at + 1}. ${candidate.name}` : candidate.name,
    metrics,
  }));
  const findings = comparisons.flatMap(({ metrics }) => metrics);
  const metrics = [...new Set(findings.filter(hasFinding).map(({ name }) => name))];
  const uncompared = new Map(findings.filter(({ name }) => !metrics.includes(name)).map((each) => [each.name, each]));
  const tests = findings.filter(({ adjustedPValue }) => adjustedPValue !== null).length;
  return (
    <>
      <Doubts comparisons={comparisons} />
      <Card
        title={`Against ${baseline.name}`}
        actions={<small>Open one for its release check, groups and export.</small>}
      >
        <ul className="plain-list">
          {comparisons.map((comparison, at) => (
            <li key={comparison.candidate.id}>
              <span className="row">
                <ChangeBadge status={comparison.status} />
                <Link to={alone(comparison.candidate.id)}>
                  {numbered && `${at + 1}. `}
                  {comparison.headline}
                </Link>
                <small>{leftOutOf(comparison)}</small>
              </span>
            </li>
          ))}
        </ul>
      </Card>
      <Notice>
        Each interval and verdict stands alone, so about one in twenty unchanged metrics will look changed. The p-values
        are Holm-adjusted for the {counted(tests, 'test')} here. The best of several is partly the luckiest, so confirm
        it on other cases. The candidates are not tested against each other.
        {cluster && ` Items that share a value of ${cluster} are resampled together.`}
      </Notice>
      {metrics.map((metric) => (
        <Card key={metric} title={metric} actions={<small>Line: 95% interval. Band: not ruled out.</small>}>
          <ForestPlot
            subject="Candidate"
            rows={candidates.flatMap(({ metrics: own, ...candidate }) =>
              own.filter(({ name }) => name === metric).map((finding) => ({ ...finding, ...candidate })),
            )}
            onSelect={(name) => navigate(alone(candidates.find((each) => each.name === name)?.id ?? ''))}
          />
        </Card>
      ))}
      <Uncompared metrics={[...uncompared.values()]} open={metrics.length === 0} />
      {findings.length === 0 && <Empty title="No metrics yet">Score the experiments with the same evaluators.</Empty>}
      {metrics.length > 0 && <SideBySideCases baseline={baseline} candidates={candidates} metrics={metrics} />}
    </>
  );
}
