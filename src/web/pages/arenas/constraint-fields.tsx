import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { Checkbox, TextField } from '../../ui/form.tsx';

export const ConstraintFields = graphql(`
  fragment ConstraintFields on ArenaConstraints {
    minAccuracy maxErrorRate maxCostPer1kCallsUsd maxLatencyP95Ms minContextTokens requiredFeatures requiredPrivacy allowUnknownCard
  }
`);

export type Constraints = ResultOf<typeof ConstraintFields>;

const NUMBERS = [
  { key: 'minAccuracy', label: 'Least accuracy, 0 to 1', max: 1, step: 'any' },
  { key: 'maxErrorRate', label: 'Most failed calls, 0 to 1', max: 1, step: 'any' },
  { key: 'maxCostPer1kCallsUsd', label: 'Most USD per 1,000 calls', step: 'any' },
  { key: 'maxLatencyP95Ms', label: 'Most p95 latency, ms', step: 'any' },
  { key: 'minContextTokens', label: 'Least context, tokens' },
] as const;

const LISTS = [
  { key: 'requiredFeatures', label: 'Required features', placeholder: 'tools, json_mode' },
  { key: 'requiredPrivacy', label: 'Required privacy terms', placeholder: 'dpa, on_prem' },
] as const;

const TEXTS = [...NUMBERS, ...LISTS];

export type TypedConstraints = Partial<Record<(typeof TEXTS)[number]['key'], string>> & { needsCard?: boolean };

export const typedConstraints = (constraints: Constraints): TypedConstraints => ({
  ...Object.fromEntries(TEXTS.map(({ key }) => [key, [constraints[key] ?? []].flat().join(', ')])),
  needsCard: constraints.allowUnknownCard === false,
});

export const constraintsOf = (typed: TypedConstraints): SchemaType<'ArenaConstraintsInput'> => ({
  ...Object.fromEntries(NUMBERS.flatMap(({ key }) => (typed[key] ? [[key, Number(typed[key])]] : []))),
  ...Object.fromEntries(LISTS.flatMap(({ key }) => (typed[key]?.trim() ? [[key, typed[key].match(/[^,\s]+/g)]] : []))),
  ...(typed.needsCard && { allowUnknownCard: false }),
});

/** Each constraint that is set, by its label. */
export function describeConstraints(constraints: Constraints): Record<string, string> {
  const typed = typedConstraints(constraints);
  const set = TEXTS.flatMap(({ key, label }) => (typed[key] ? [[label, typed[key]]] : []));
  return { ...Object.fromEntries(set), ...(typed.needsCard && { 'Model card': 'Required' }) };
}

export function ConstraintInputs({
  value,
  onChange,
}: {
  value: TypedConstraints;
  onChange(to: TypedConstraints): void;
}) {
  const field = (key: (typeof TEXTS)[number]['key']) => ({
    value: value[key] ?? '',
    onChange: (text: string) => onChange({ ...value, [key]: text }),
  });
  return (
    <>
      <div className="field-grid">
        {NUMBERS.map(({ key, ...look }) => (
          <TextField key={key} type="number" min={0} {...look} {...field(key)} />
        ))}
        {LISTS.map(({ key, ...look }) => (
          <TextField key={key} {...look} {...field(key)} />
        ))}
      </div>
      <Checkbox
        label="Disqualify a model whose features and terms are not known"
        checked={Boolean(value.needsCard)}
        onChange={(needsCard) => onChange({ ...value, needsCard })}
      />
    </>
  );
}
