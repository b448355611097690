import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Select } from '../../ui/form.tsx';
import { choiceLabel } from './early-stop.tsx';
import type { Experiment } from './experiment.ts';

const Rivals = graphql(`
  query BaselineChoices($slug: String!, $datasetId: ID!) {
    project(slug: $slug) { experiments(first: 500, filter: { datasetId: $datasetId }) { nodes { id name stoppedEarly aliases { name } } } }
  }
`);

interface BaselineChoiceProps {
  experiment: Experiment;
  /** Empty for the experiment's own. */
  value: string;
  onChange(id: string): void;
}

/** Shows nothing while the dataset has no other experiment. */
export function BaselineChoice({ experiment: { id, dataset, baseline }, value, onChange }: BaselineChoiceProps) {
  const { data } = useView(Rivals, { slug: useProject().slug, datasetId: dataset.id });
  const rivals = data?.project?.experiments.nodes.filter((other) => other.id !== id) ?? [];
  if (rivals.length === 0) return null;
  const options = rivals
    .filter((other) => other.id !== baseline?.id)
    .map((rival) => ({ value: rival.id, label: choiceLabel(rival) }));
  return (
    <Select
      label="Baseline"
      hint="Pairwise evaluators need one, and so does stopping early for a regression."
      value={value}
      onChange={onChange}
      options={[{ value: '', label: baseline ? `${baseline.name} (its own)` : 'None' }, ...options]}
    />
  );
}
