import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { formatCount } from '../../ui/format.ts';
import { Ago, Card, PageHeader } from '../../ui/page.tsx';
import { QueryState } from '../../ui/states.tsx';
import { ChangeBadge, comparePath } from '../compare/change.tsx';
import { ExperimentStatus } from '../experiments/early-stop.tsx';
import { ScoringProgress } from '../experiments/scoring-progress.tsx';
import { GettingStarted } from './getting-started.tsx';
import { ProductionNotices } from './production.tsx';
import { Trends } from './trends.tsx';
import { WaitingReviews } from './waiting-reviews.tsx';

const POLL_MS = 5_000;
const VERDICTS_SHOWN = 4;

const Home = graphql(`
  query Home($slug: String!) {
    project(slug: $slug) {
      datasets(first: 1) { totalCount }
      experiments(first: 30) {
        totalCount
        nodes { id name status stoppedEarly earlyStop { baseline { id name } } createdAt dataset { id name } baseline { id name } runs { id } arenaEntry { key } }
      }
      releaseDecisions(first: 3) { nodes { id passed headline createdAt experiment { id } baseline { id } } }
      scorings(status: [QUEUED, RUNNING], first: 5) { totalCount nodes { id experiment { id name } } }
      experimentAliases(first: 10) { nodes { name experiment { id name } } }
    }
  }
`);

const Headline = graphql(`
  query Headline($candidate: ID!, $baseline: ID!) {
    node(id: $candidate) {
      __typename
      ... on Experiment { comparison(baselineId: $baseline) { headline status } }
    }
  }
`);

type Named = { id: string; name: string };

function Verdict({ candidate, baseline }: { candidate: Named & { createdAt: string }; baseline: Named }) {
  const { path } = useProject();
  const { data, error } = useView(Headline, { candidate: candidate.id, baseline: baseline.id });
  const comparison = data?.node?.__typename === 'Experiment' ? data.node.comparison : undefined;
  return (
    <li>
      <div className="row spread">
        <span className="row">
          {comparison && <ChangeBadge status={comparison.status} />}
          <Link to={comparePath(path, candidate.id, baseline.id)}>
            {candidate.name} against {baseline.name}
          </Link>
        </span>
        <small>
          <Ago time={candidate.createdAt} />
        </small>
      </div>
      <p className="muted">{comparison?.headline ?? error ?? 'Comparing…'}</p>
    </li>
  );
}

export function HomePage() {
  const { slug, name, description, path } = useProject();
  const view = useView(Home, { slug }, { pollMs: POLL_MS });
  return (
    <>
      <PageHeader title={name} description={description} operation={view.operation} />
      <WaitingReviews />
      <ProductionNotices hasExperiments={view.data?.project?.experiments.totalCount !== 0} />
      <QueryState view={view}>
        {({ project }) => {
          if (!project?.experiments.totalCount)
            return <GettingStarted hasDataset={Boolean(project?.datasets.totalCount)} />;
          const { experiments, releaseDecisions, scorings, experimentAliases } = project;
          const scored = experiments.nodes.filter(({ runs, arenaEntry }) => runs.length > 0 && !arenaEntry);
          const pairs = scored.flatMap((candidate, at) => {
            const previous = scored
              .slice(at + 1)
              .find(({ dataset, stoppedEarly }) => dataset.id === candidate.dataset.id && !stoppedEarly);
            // The few items of a stopped experiment were enough only for the verdict that it stopped for.
            const baseline = candidate.stoppedEarly ? candidate.earlyStop?.baseline : (candidate.baseline ?? previous);
            return baseline ? [{ candidate, baseline }] : [];
          });
          return (
            <>
              <div className="with-aside">
                <Card title="Latest verdicts">
                  {pairs.length === 0 && (
                    <p className="muted">Score two experiments on one dataset to get a verdict.</p>
                  )}
                  <ul className="plain-list">
                    {pairs.slice(0, VERDICTS_SHOWN).map((pair) => (
                      <Verdict key={pair.candidate.id} {...pair} />
                    ))}
                    {releaseDecisions.nodes.map(({ id, passed, headline, createdAt, experiment, baseline }) => (
                      <li key={id}>
                        <div className="row spread">
                          <span className="row">
                            <Badge tone={passed ? 'good' : 'bad'}>{passed ? 'May ship' : 'Blocked'}</Badge>
                            <Link
                              to={
                                baseline
                                  ? comparePath(path, experiment.id, baseline.id)
                                  : `${path}/experiments/${experiment.id}`
                              }
                            >
                              {headline}
                            </Link>
                          </span>
                          <small>
                            <Ago time={createdAt} />
                          </small>
                        </div>
                      </li>
                    ))}
                  </ul>
                </Card>
                <div className="stack">
                  <Card
                    title="Running now"
                    actions={scorings.totalCount > 0 && <Badge>{formatCount(scorings.totalCount)}</Badge>}
                  >
                    {scorings.totalCount === 0 && <p className="muted">Nothing is being scored.</p>}
                    {scorings.nodes.map(({ id, experiment }) => (
                      <div key={id} className="stack">
                        <Link to={`${path}/experiments/${experiment.id}`}>{experiment.name}</Link>
                        <ScoringProgress id={id} />
                      </div>
                    ))}
                  </Card>
                  <Card
                    title="Latest experiments"
                    actions={<Link to={`${path}/experiments`}>All {formatCount(experiments.totalCount)}</Link>}
                  >
                    <ul className="plain-list">
                      {experiments.nodes.slice(0, 5).map((each) => (
                        <li key={each.id}>
                          <div className="row spread">
                            <span className="row">
                              <Link to={`${path}/experiments/${each.id}`}>{each.name}</Link>
                              {experimentAliases.nodes.map(
                                (alias) =>
                                  alias.experiment.id === each.id && <Badge key={alias.name}>{alias.name}</Badge>,
                              )}
                            </span>
                            <ExperimentStatus {...each} />
                          </div>
                        </li>
                      ))}
                    </ul>
                  </Card>
                </div>
              </div>
              {scored.length > 0 && (
                <Trends datasets={[...new Map(scored.map(({ dataset }) => [dataset.id, dataset])).values()]} />
              )}
            </>
          );
        }}
      </QueryState>
    </>
  );
}
