import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Select } from '../../ui/form.tsx';
import { choiceLabel } from './early-stop.tsx';

const Rivals = graphql(`
  query BaselineChoices($slug: String!, $datasetId: ID!) {
    project(slug: $slug) { experiments(first: 500, filter: { datasetId: $datasetId }) { nodes { id name stoppedEarly aliases { name } } } }
  }
`);

interface BaselineChoiceProps {
  datasetId: string;
  /** The ids of experiments that are not offered. */
  except?: (string | undefined)[];
  /** What the empty value stands for. */
  unset?: string;
  hint: string;
  value: string;
  onChange(id: string): void;
}

/** Shows nothing while there is nothing to choose. */
export function BaselineChoice({ datasetId, except = [], unset = 'None', ...field }: BaselineChoiceProps) {
  const { data } = useView(Rivals, { slug: useProject().slug, datasetId });
  const rivals = data?.project?.experiments.nodes.filter(({ id }) => !except.includes(id)) ?? [];
  if (rivals.length === 0 && unset === 'None') return null;
  const options = rivals.map((rival) => ({ value: rival.id, label: choiceLabel(rival) }));
  return <Select label="Baseline" {...field} options={[{ value: '', label: unset }, ...options]} />;
}
