import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Select } from '../../ui/form.tsx';
import { NO_REGRESSION, Policies, savedPolicyChoice } from '../compare/policies.ts';

interface StopEarlyChoiceProps {
  experimentId: string;
  hasBaseline: boolean;
  /** The policy's YAML. Empty to score every item. */
  value: string;
  onChange(policy: string): void;
}

export function StopEarlyChoice({ experimentId, hasBaseline, value, onChange }: StopEarlyChoiceProps) {
  const { data } = useView(Policies, { slug: useProject().slug, candidate: experimentId });
  const saved = data?.project?.releasePolicies.nodes.map(savedPolicyChoice) ?? [];
  const policies = [...saved, ...(hasBaseline || value === NO_REGRESSION.source ? [NO_REGRESSION] : [])];
  // Two policies with the same rules are one choice.
  const labels = new Map(policies.map(({ source, label }) => [source, `When “${label}” is settled`]));
  if (labels.size === 0) return null;
  return (
    <Select
      label="Stop early"
      hint="Scores in a shuffled order, with at most a 1% chance that all the items would give the other verdict."
      value={value}
      onChange={onChange}
      options={[{ value: '', label: 'Never' }, ...[...labels].map(([source, label]) => ({ value: source, label }))]}
    />
  );
}
