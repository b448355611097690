import './compare.css';
import { GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Navigate, useSearchParams } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { PageHeader } from '../../ui/page.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { Compare } from './comparison.ts';
import { type DefaultBaseline, DefaultBaselineFields, whyBaseline } from './default-baseline.ts';
import { ChoiceFields, ClusterPicker, Pickers, type Sides, searchFor } from './pickers.tsx';
import { Report } from './report.tsx';
import { CompareSeveral, SideBySide } from './side-by-side.tsx';

const Chosen = graphql(
  `query Chosen($slug: String!, $ids: [ID!]!, $among: [ID!]!, $suggest: Boolean!) {
    project(slug: $slug) {
      named: experiments(filter: { ids: $ids }) { nodes { ...ChoiceFields defaultBaseline { ...DefaultBaselineFields } } }
      baselineAmong(experimentIds: $among) { id }
      latest: experiments(first: 30, filter: { status: [COMPLETED] }) @include(if: $suggest) { nodes { id defaultBaseline { source } } }
    }
  }`,
  [ChoiceFields, DefaultBaselineFields],
);

function DeadEnd({ title, children }: { title: string; children: ReactNode }) {
  const action = <Link to={`${useProject().path}/experiments`}>Go to experiments</Link>;
  return (
    <div className="card">
      <Empty title={title} icon={GitCompareArrows} action={action}>
        {children}
      </Empty>
    </div>
  );
}

/** Beating some other try is easily read as beating what has shipped. */
function BaselineNote({ name, usual, sides }: { name: string; usual: DefaultBaseline; sides: Sides }) {
  const { path } = useProject();
  const { experiment, source } = usual;
  if (experiment.id === sides.baseline)
    return (
      <small>
        The baseline of {name} is {whyBaseline(usual)}.{' '}
        {source === 'FIRST' && (
          <Link className="link" to={`${path}/aliases`}>
            Point main at what has shipped.
          </Link>
        )}
      </small>
    );
  if (source === 'FIRST' || sides.candidates.includes(experiment.id)) return null;
  return (
    <Notice tone="unsure">
      This is not the usual baseline of {name}. That is {experiment.name}, {whyBaseline(usual)}.{' '}
      <Link className="link" to={searchFor({ ...sides, baseline: experiment.id })}>
        Compare with {experiment.name}
      </Link>
    </Notice>
  );
}

export function ComparePage() {
  const { slug } = useProject();
  const [params] = useSearchParams();
  const baseline = params.get('baseline') ?? '';
  const given = [...new Set(params.getAll('candidate'))].filter(Boolean);
  const candidates = given.length > 1 ? given.filter((id) => id !== baseline) : given;
  const [candidate = ''] = candidates;
  const among = params.getAll('among');
  const clusterBy = params.get('cluster');
  const ids = [...candidates, baseline].filter(Boolean);
  const chosen = useView(Chosen, { slug, ids, among, suggest: !candidate });
  const project = chosen.data?.project;
  const named = project?.named.nodes ?? [];
  const exists = (id: string) => named.some((each) => each.id === id);
  const ready = Boolean(candidate && baseline) && ids.every(exists);
  const isPair = candidates.length === 1;
  const pair = useView(Compare, { candidate, baseline, clusterBy }, { pause: !ready || !isPair });
  const several = useView(CompareSeveral, { candidates, baseline, clusterBy }, { pause: !ready || isPair });
  const first = named.find(({ id }) => id === candidate);
  const usual = first?.defaultBaseline;
  const sides = { baseline, candidates };

  // What the address leaves open is written into it, so that a shared link goes on showing the same sides.
  const fill = (filled: Sides) => <Navigate replace to={searchFor(filled, { keepCase: true })} />;
  if (project && among.length > 0) {
    const picked = project.baselineAmong?.id ?? '';
    return fill(
      among.length > 1
        ? { baseline: picked, candidates: among.filter((id) => id !== picked) }
        : { baseline, candidates: among },
    );
  }
  const suggested = project?.latest?.nodes.find(({ id, defaultBaseline }) => defaultBaseline && id !== baseline);
  if (suggested) return fill({ baseline, candidates: [suggested.id] });
  if (usual && !baseline) return fill({ baseline: usual.experiment.id, candidates });

  function body(): ReactNode {
    if (!ids.every(exists)) {
      const side = candidates.every(exists) ? 'The baseline' : isPair ? 'The candidate' : 'A candidate';
      return (
        <DeadEnd title={`${side} is not there`}>
          It has been deleted, or is in another project. Choose another above.
        </DeadEnd>
      );
    }
    if (!first)
      return (
        <DeadEnd title="Nothing to compare yet">A comparison needs two scored experiments on the same dataset.</DeadEnd>
      );
    if (!baseline)
      return (
        <DeadEnd title={`${first.name} has no baseline`}>
          Choose one above, or score another experiment on its dataset.
        </DeadEnd>
      );
    return (
      <>
        {usual && <BaselineNote name={first.name} usual={usual} sides={sides} />}
        {isPair ? (
          <QueryState view={pair}>{({ node }) => node?.__typename === 'Experiment' && <Report {...node} />}</QueryState>
        ) : (
          <QueryState view={several}>
            {({ node }) =>
              node?.__typename === 'Experiment' && <SideBySide comparisons={node.sideBySide.comparisons} />
            }
          </QueryState>
        )}
      </>
    );
  }
  return (
    <>
      <PageHeader title="Compare" operation={ready ? (isPair ? pair : several).operation : undefined} />
      <div className="row pair">
        <Pickers sides={sides} named={project ? named : undefined} usualBaseline={usual?.experiment.id} />
        {first && <ClusterPicker experimentId={candidate} />}
      </div>
      <QueryState view={chosen}>{body}</QueryState>
    </>
  );
}
