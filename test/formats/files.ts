import Papa from 'papaparse';
import writeWorkbook from 'write-excel-file/node';
import { Problems } from '../../src/base/errors.ts';
import { type ReadItemsOptions, readItems } from '../../src/features/datasets/files/read-items.ts';
import { type ReadOutputsOptions, readOutputs } from '../../src/features/experiments/files/read-outputs.ts';

type Content = string | Uint8Array;

export async function collect<T>(all: AsyncIterable<T>) {
  const found: T[] = [];
  for await (const one of all) found.push(one);
  return found;
}

async function drafts<T>(read: (problems: Problems) => { batches: AsyncIterable<T[]> }) {
  const problems = new Problems();
  const batches = await collect(read(problems).batches);
  problems.throwIfAny();
  return batches.flat();
}

const withoutPlace = <T extends { place: string }>(all: T[]) => all.map(({ place: _, ...rest }) => rest);

export const placedItems = (name: string, content: Content | Content[], options: Partial<ReadItemsOptions> = {}) =>
  drafts((problems) => readItems(new File([content].flat(), name), { taskType: null, ...options }, problems));

export const items = async (...args: Parameters<typeof placedItems>) => withoutPlace(await placedItems(...args));

export const outputs = async (name: string, content: Content | Content[], options: ReadOutputsOptions = {}) =>
  withoutPlace(await drafts((problems) => readOutputs(new File([content].flat(), name), options, problems)));

export const workbook = (sheets: Record<string, unknown[][]>) =>
  writeWorkbook(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data })) as never).toBuffer();

/** Rows as the database hands them to an export: in batches, as often as asked. */
export const stored = <T>(rows: T[]) =>
  async function* () {
    for (let start = 0; start < rows.length; start += 3) yield rows.slice(start, start + 3);
  };

export const lines = (...rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

export const csv = (...rows: object[]) => Papa.unparse(rows);
