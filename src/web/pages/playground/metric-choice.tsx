import { X } from 'lucide-react';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/form.tsx';

export const Scorers = graphql(`
  query PlaygroundScorers($slug: String!) {
    evaluatorKinds { kind scope pairwise }
    project(slug: $slug) {
      metricsSets(filter: { latest: true }, first: 1000) { nodes { id label } }
      evaluators(filter: { latest: true }, first: 1000) { nodes { id name kind config } }
    }
  }
`);

export interface Metrics {
  evaluators: SchemaType<'PlannedEvaluatorInput'>[];
  set?: { id: string; label: string };
}

interface MetricChoiceProps {
  value: Metrics;
  onChange(metrics: Metrics): void;
  /** What scores the run if nothing is chosen. */
  otherwise: string;
}

export function MetricChoice({ value, onChange, otherwise }: MetricChoiceProps) {
  const { data } = useView(Scorers, { slug: useProject().slug });
  const { evaluators, set } = value;
  const saved = data?.project?.evaluators.nodes.map(({ id, name, kind }) => ({ id, name, kind })) ?? [];
  const kinds = (data?.evaluatorKinds ?? [])
    .filter(({ kind }) => kind !== 'manual' && !saved.some(({ name }) => name === kind))
    .map(({ kind }) => ({ name: kind, kind }));
  const offers = [
    ...(data?.project?.metricsSets.nodes ?? []).map((each) => ({
      value: `set:${each.id}`,
      label: `Metrics set: ${each.label}`,
      chosen: { evaluators, set: each },
    })),
    ...[...saved, ...kinds]
      .filter(({ name }) => !evaluators.some((other) => other.name === name))
      .map((each) => ({
        value: `evaluator:${each.name}`,
        label: 'id' in each ? `Saved: ${each.name}` : each.name,
        chosen: { set, evaluators: [...evaluators, each] },
      })),
  ];
  const chips = [
    ...(set ? [{ name: set.label, without: { evaluators } }] : []),
    ...evaluators.map(({ name }, at) => ({ name, without: { set, evaluators: evaluators.toSpliced(at, 1) } })),
  ];
  return (
    <div className="row">
      <Select
        inline
        label="Score with"
        value=""
        onChange={(picked) => onChange(offers.find((offer) => offer.value === picked)?.chosen ?? value)}
        options={[{ value: '', label: chips.length > 0 ? 'Add…' : otherwise }, ...offers]}
      />
      {chips.map(({ name, without }) => (
        <Button key={name} icon={X} needs="WRITE" aria-label={`Leave out ${name}`} onClick={() => onChange(without)}>
          {name}
        </Button>
      ))}
    </div>
  );
}
