import { TextField } from '../../ui/form.tsx';

export type TypedBudgets = Record<'maxRunUsd' | 'maxModelUsd', string>;

export const budgetsOf = ({ maxRunUsd, maxModelUsd }: TypedBudgets) => ({
  maxRunUsd: maxRunUsd ? Number(maxRunUsd) : null,
  maxModelUsd: maxModelUsd ? Number(maxModelUsd) : null,
});

export function BudgetFields({ value, onChange }: { value: TypedBudgets; onChange(to: TypedBudgets): void }) {
  const field = (key: keyof TypedBudgets) => ({
    ...{ type: 'number', min: 0, step: 'any', placeholder: 'No limit' },
    value: value[key],
    onChange: (text: string) => onChange({ ...value, [key]: text }),
  });
  return (
    <>
      <TextField label="Budget, USD" {...field('maxRunUsd')} />
      <TextField label="For each model, USD" {...field('maxModelUsd')} />
    </>
  );
}
