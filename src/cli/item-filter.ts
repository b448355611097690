// The flags that choose items, and the outputs and results that belong to them.
import type { Command } from 'commander';
import { pairs } from './options.ts';

export interface ItemFilterOptions {
  search?: string;
  tag?: string;
  metadata?: [field: string, value: string][];
}

export const withItemFilter = (command: Command): Command =>
  command
    .option('--search <text>', 'only those with this phrase, in any letter case')
    .option('--tag <tag>', 'only the items with this tag')
    .option('--metadata <field=value>', 'only the items with this metadata; repeatable', pairs);

export function itemFilterOf({ search, tag, metadata }: ItemFilterOptions) {
  // A field that is given twice must have both values, as a list can.
  const fields = new Map<string, string[]>();
  for (const [field, value] of metadata ?? []) fields.set(field, [...(fields.get(field) ?? []), value]);
  return { search, tag, metadata: metadata && Object.fromEntries(fields) };
}
