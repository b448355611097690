import './compare.css';
import { ArrowLeftRight, GitCompareArrows } from 'lucide-react';
import { Link, Navigate, useSearchParams } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useSetParams, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/form.tsx';
import { PageHeader } from '../../ui/page.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { choiceLabel } from '../experiments/early-stop.tsx';
import { Compare, type Comparison } from './comparison.ts';
import { Report } from './report.tsx';

const Comparable = graphql(`
  query Comparable($slug: String!) {
    project(slug: $slug) {
      experiments(first: 500) { nodes { id name status stoppedEarly earlyStop { baseline { id } } versionLabel baseline { id } dataset { id } aliases { name } } }
    }
  }
`);

type Experiment = NonNullable<ResultOf<typeof Comparable>['project']>['experiments']['nodes'][number];

const rivalsOf = (candidate: Experiment | undefined, all: Experiment[]): Experiment[] =>
  all.filter(({ id, dataset }) => id !== candidate?.id && dataset.id === candidate?.dataset.id);

/** The default baseline: the one it stopped for, else its own, else the scored experiment before it on the same dataset, else any. */
function usualBaseline(candidate: Experiment | undefined, all: Experiment[]): string | undefined {
  if (!candidate) return undefined;
  if (candidate.stoppedEarly && candidate.earlyStop?.baseline) return candidate.earlyStop.baseline.id;
  const scored = rivalsOf(candidate, all).filter(({ status, stoppedEarly }) => status === 'COMPLETED' && !stoppedEarly);
  return (candidate.baseline ?? scored.find((each) => all.indexOf(each) > all.indexOf(candidate)) ?? scored[0])?.id;
}

function optionsOf(experiments: Experiment[], chosen: string) {
  const options = experiments.map((experiment) => ({ value: experiment.id, label: choiceLabel(experiment) }));
  if (options.some(({ value }) => value === chosen)) return options;
  return [{ value: chosen, label: chosen ? 'Another experiment' : 'Choose…' }, ...options];
}

function OnlyErrors({ comparison: { candidate, baseline } }: { comparison: Comparison }) {
  const sentences = [candidate, baseline].flatMap(({ name, runs }) =>
    runs.flatMap(({ onlyErrors }) => (onlyErrors ? `${name}: ${onlyErrors}` : [])),
  );
  return <Notice tone="bad">{sentences.join('\n\n')}</Notice>;
}

function StoppedSides({ comparison: { candidate, baseline } }: { comparison: Comparison }) {
  const sentences = [
    baseline.stoppedEarly &&
      `${baseline.name} is unfinished, so no gate passes against it. ${baseline.earlyStop?.summary ?? ''}`,
    candidate.stoppedEarly && `${candidate.name}: ${candidate.earlyStop?.summary ?? 'It stopped early.'}`,
  ];
  return <Notice tone="unsure">{sentences.filter(Boolean).join('\n\n')}</Notice>;
}

export function ComparePage() {
  const { slug, path } = useProject();
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const candidate = params.get('candidate') ?? '';
  const baseline = params.get('baseline') ?? '';
  const choices = useView(Comparable, { slug });
  const view = useView(Compare, { candidate, baseline }, { pause: !candidate || !baseline });
  const all = choices.data?.project?.experiments.nodes ?? [];
  const byId = (id: string) => all.find((each) => each.id === id);

  const suggested = candidate
    ? byId(candidate)
    : all.find((each) => each.status === 'COMPLETED' && usualBaseline(each, all));
  const suggestedBaseline = baseline || usualBaseline(suggested, all);
  if (!(candidate && baseline) && suggested && suggestedBaseline) {
    const filled = { ...Object.fromEntries(params), candidate: suggested.id, baseline: suggestedBaseline };
    return <Navigate replace to={`?${new URLSearchParams(filled)}`} />;
  }

  const choose = (pair: { candidate: string; baseline: string | null }) =>
    setParams({ ...pair, case: null, change: null });
  const chooseCandidate = (id: string) =>
    choose({ candidate: id, baseline: rivalsOf(byId(id), all).some((each) => each.id === baseline) ? baseline : null });
  const nothing = (
    <div className="card">
      <Empty
        title="Nothing to compare yet"
        icon={GitCompareArrows}
        action={<Link to={`${path}/experiments`}>Go to experiments</Link>}
      >
        A comparison needs two scored experiments on the same dataset.
      </Empty>
    </div>
  );
  return (
    <>
      <PageHeader title="Compare" operation={baseline ? view.operation : undefined}>
        <div className="row pair">
          <Select
            inline
            label="Baseline"
            value={baseline}
            options={optionsOf(rivalsOf(byId(candidate), all), baseline)}
            onChange={(id) => choose({ candidate, baseline: id })}
          />
          <Button
            variant="ghost"
            icon={ArrowLeftRight}
            aria-label="Swap the two"
            title="Swap the two"
            disabled={!baseline}
            onClick={() => choose({ candidate: baseline, baseline: candidate })}
          />
          <Select
            inline
            label="Candidate"
            value={candidate}
            options={optionsOf(all, candidate)}
            onChange={chooseCandidate}
          />
        </div>
      </PageHeader>
      {candidate && baseline ? (
        <QueryState view={view}>
          {({ node }) =>
            node?.__typename === 'Experiment' ? (
              <>
                <OnlyErrors comparison={node.comparison} />
                <StoppedSides comparison={node.comparison} />
                <Report comparison={node.comparison} />
              </>
            ) : (
              nothing
            )
          }
        </QueryState>
      ) : (
        <QueryState view={choices}>{() => nothing}</QueryState>
      )}
    </>
  );
}
