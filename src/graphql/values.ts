import { builder } from './builder.ts';

export const Interval = builder.objectRef<{ low: number; high: number }>('Interval').implement({
  description: 'A range of numbers, both ends included.',
  fields: (t) => ({ low: t.exposeFloat('low'), high: t.exposeFloat('high') }),
});

export const NamedValue = builder.objectRef<{ name: string; value: number }>('NamedValue').implement({
  description: 'A number with a name.',
  fields: (t) => ({ name: t.exposeString('name'), value: t.exposeFloat('value') }),
});

export const namedValues = (values: Record<string, number> | null | undefined): { name: string; value: number }[] =>
  Object.entries(values ?? {}).map(([name, value]) => ({ name, value }));

export const SortDirection = builder.enumType('SortDirection', {
  description: 'ASC puts the lowest value first, and DESC the highest.',
  values: ['ASC', 'DESC'] as const,
});

export const NamedValueInput = builder.inputType('NamedValueInput', {
  description: 'A number with a name.',
  fields: (t) => ({ name: t.string({ required: true }), value: t.float({ required: true }) }),
});
