import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { formatCount } from '../../ui/format.ts';
import { Ago, Card, PageHeader } from '../../ui/page.tsx';
import { QueryState } from '../../ui/states.tsx';
import { ChangeBadge, comparePath } from '../compare/change.tsx';
import { HeadlineFields, leftOutOf } from '../compare/comparison.ts';
import { type DefaultBaseline, DefaultBaselineFields, whyBaseline } from '../compare/default-baseline.ts';
import { DecisionBadge } from '../decisions/decision.tsx';
import { ExperimentStatus } from '../experiments/early-stop.tsx';
import { ScoringProgress } from '../experiments/scoring-progress.tsx';
import { GettingStarted } from './getting-started.tsx';
import { ProductionNotices } from './production.tsx';
import { Trends } from './trends.tsx';
import { WaitingReviews } from './waiting-reviews.tsx';

const POLL_MS = 5_000;
const VERDICTS_SHOWN = 4;

const Home = graphql(
  `query Home($slug: String!) {
    project(slug: $slug) {
      datasets(first: 1) { totalCount }
      experiments(first: 30) {
        totalCount
        nodes {
          id name status scoredNothing stoppedEarly createdAt dataset { id name } runs { id } arenaEntry { key } aliases { name }
          defaultBaseline { ...DefaultBaselineFields }
        }
      }
      releaseDecisions(first: 3) { totalCount nodes { id passed headline createdAt } }
      scorings(status: [QUEUED, RUNNING], first: 5) { totalCount nodes { id experiment { id name } } }
      experimentAliases(first: 100) { nodes { name experiment { id name } } }
    }
  }`,
  [DefaultBaselineFields],
);

const Headline = graphql(
  `query Headline($candidate: ID!, $baseline: ID!) {
    node(id: $candidate) { __typename ... on Experiment { comparison(baselineId: $baseline) { ...HeadlineFields } } }
  }`,
  [HeadlineFields],
);

interface VerdictProps {
  candidate: { id: string; name: string; createdAt: string };
  usual: DefaultBaseline;
}

function Verdict({ candidate, usual }: VerdictProps) {
  const { path } = useProject();
  const baseline = usual.experiment;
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
          <small>{whyBaseline(usual)}</small>
        </span>
        <small>
          <Ago time={candidate.createdAt} />
        </small>
      </div>
      <p className="muted">
        {comparison ? `${comparison.headline} ${leftOutOf(comparison)}` : (error ?? 'Comparing…')}
      </p>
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
          const pairs = scored.flatMap(({ defaultBaseline: usual, ...candidate }) =>
            // The few items of a stopped experiment were enough only for the verdict that it stopped for.
            usual && (!candidate.stoppedEarly || usual.source === 'EARLY_STOP') ? [{ candidate, usual }] : [],
          );
          return (
            <>
              <div className="with-aside">
                <div className="stack">
                  <Card title="Latest verdicts">
                    {pairs.length === 0 && (
                      <p className="muted">Score two experiments on one dataset to get a verdict.</p>
                    )}
                    <ul className="plain-list">
                      {pairs.slice(0, VERDICTS_SHOWN).map((pair) => (
                        <Verdict key={pair.candidate.id} {...pair} />
                      ))}
                    </ul>
                  </Card>
                  {releaseDecisions.totalCount > 0 && (
                    <Card
                      title="Latest decisions"
                      actions={<Link to={`${path}/decisions`}>All {formatCount(releaseDecisions.totalCount)}</Link>}
                    >
                      <ul className="plain-list">
                        {releaseDecisions.nodes.map(({ id, passed, headline, createdAt }) => (
                          <li key={id}>
                            <div className="row spread">
                              <Link className="row" to={`${path}/decisions/${id}`}>
                                <DecisionBadge passed={passed} /> {headline}
                              </Link>
                              <small>
                                <Ago time={createdAt} />
                              </small>
                            </div>
                          </li>
                        ))}
                      </ul>
                    </Card>
                  )}
                </div>
                <div className="stack">
                  <Card title="Aliases" actions={<Link to={`${path}/aliases`}>Manage</Link>}>
                    {experimentAliases.nodes.length === 0 && (
                      <p className="muted">Point main at what has shipped, and new experiments are compared with it.</p>
                    )}
                    <ul className="plain-list">
                      {experimentAliases.nodes.map(({ name: alias, experiment }) => (
                        <li key={alias}>
                          <span className="row">
                            <Badge>{alias}</Badge>
                            <Link to={`${path}/experiments/${experiment.id}`}>{experiment.name}</Link>
                          </span>
                        </li>
                      ))}
                    </ul>
                  </Card>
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
                              {each.aliases.map((alias) => (
                                <Badge key={alias.name}>{alias.name}</Badge>
                              ))}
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
