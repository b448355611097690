import { ArrowLeftRight, X } from 'lucide-react';
import { useNavigate } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/form.tsx';
import { choiceLabel } from '../experiments/early-stop.tsx';
import { isPolicyOfCandidate } from './policies.ts';

export const ChoiceFields = graphql(`
  fragment ChoiceFields on Experiment { id name stoppedEarly dataset { id } aliases { name } }
`);

type Choice = ResultOf<typeof ChoiceFields>;

const Comparable = graphql(
  `query Comparable($slug: String!) {
    project(slug: $slug) {
      experiments(first: 500) { nodes { ...ChoiceFields } }
      experimentAliases { nodes { experiment { ...ChoiceFields } } }
    }
  }`,
  [ChoiceFields],
);

export interface Sides {
  /** Empty for the default one. */
  baseline: string;
  candidates: string[];
}

/** The query string for other sides, with the rest of the view kept. */
export function searchFor({ baseline, candidates }: Sides, { keepCase = false } = {}): string {
  const params = new URLSearchParams(location.search);
  const isOtherCandidate = params.has('candidate') && params.get('candidate') !== candidates[0];
  if (isOtherCandidate && isPolicyOfCandidate(params.get('policy'))) params.delete('policy');
  for (const name of ['among', 'baseline', 'candidate', ...(keepCase ? [] : ['case', 'change'])]) params.delete(name);
  if (baseline) params.set('baseline', baseline);
  for (const id of candidates) params.append('candidate', id);
  return `?${params}`;
}

interface PickersProps {
  sides: Sides;
  /** Those of the sides that exist, once that is known. */
  named: Choice[] | undefined;
  usualBaseline: string | undefined;
}

export function Pickers({ sides, named, usualBaseline }: PickersProps) {
  const { baseline, candidates } = sides;
  const [candidate = ''] = candidates;
  const navigate = useNavigate();
  const choose = (chosen: Sides) => navigate(searchFor(chosen), { preventScrollReset: true });
  const project = useView(Comparable, { slug: useProject().slug }).data?.project;
  const aliased = project?.experimentAliases.nodes.map(({ experiment }) => experiment) ?? [];
  const byId = new Map(
    [...aliased, ...(project?.experiments.nodes ?? []), ...(named ?? [])].map((each) => [each.id, each]),
  );
  const datasetOf = (id: string) => byId.get(id)?.dataset.id;
  const all = [...byId.keys()];
  const dataset = [...candidates, baseline].map(datasetOf).find(Boolean);
  const rivals = all.filter((id) => datasetOf(id) === dataset && !candidates.includes(id));
  function labelOf(id: string): string {
    const experiment = byId.get(id);
    if (experiment) return choiceLabel(experiment);
    return id ? (named ? 'Not there' : '…') : 'Choose…';
  }
  const optionsOf = (ids: string[], chosen: string) =>
    (ids.includes(chosen) ? ids : [chosen, ...ids]).map((id) => ({ value: id, label: labelOf(id) }));
  function chooseCandidate(id: string): void {
    // A baseline that was only the last candidate's default must not outlive it.
    const stays = baseline !== usualBaseline && baseline !== id && datasetOf(baseline) === datasetOf(id);
    void choose({ baseline: stays ? baseline : '', candidates: [id] });
  }
  const others = rivals.filter((id) => id !== baseline);
  return (
    <>
      <Select
        inline
        label="Baseline"
        value={baseline}
        options={optionsOf(rivals, baseline)}
        onChange={(id) => choose({ baseline: id, candidates })}
      />
      {candidates.length > 1 ? (
        candidates.map((id) => (
          <Button
            key={id}
            icon={X}
            aria-label={`Leave out ${labelOf(id)}`}
            onClick={() => choose({ baseline, candidates: candidates.filter((other) => other !== id) })}
          >
            {labelOf(id)}
          </Button>
        ))
      ) : (
        <>
          <Button
            variant="ghost"
            icon={ArrowLeftRight}
            aria-label="Swap the two"
            title="Swap the two"
            disabled={!baseline || !candidate}
            onClick={() => choose({ baseline: candidate, candidates: [baseline] })}
          />
          <Select
            inline
            label="Candidate"
            value={candidate}
            options={optionsOf(all, candidate)}
            onChange={chooseCandidate}
          />
        </>
      )}
      {candidate && baseline && others.length > 0 && (
        <Select
          inline
          label="Add another"
          value=""
          options={optionsOf(others, '')}
          onChange={(id) => choose({ baseline, candidates: [...candidates, id] })}
        />
      )}
    </>
  );
}

const MetadataFields = graphql(`
  query MetadataFields($id: ID!) {
    node(id: $id) { __typename ... on Experiment { itemValues(field: METADATA_KEY, first: 200) { nodes { value } } } }
  }
`);

export function ClusterPicker({ experimentId }: { experimentId: string }) {
  const [field, setField] = useParam('cluster');
  const node = useView(MetadataFields, { id: experimentId }).data?.node;
  const known = node?.__typename === 'Experiment' ? node.itemValues.nodes.map(({ value }) => value) : [];
  const fields = [...new Set([...known, field])].filter(Boolean);
  if (fields.length === 0) return null;
  return (
    <Select
      inline
      label="Cluster by"
      title="Items that share a value, such as their source document, count as one piece of evidence."
      value={field}
      onChange={setField}
      options={[{ value: '', label: 'Nothing' }, ...fields]}
    />
  );
}
