// A baseline that is kept in the repository. The same answers always give the same bytes, so a diff shows only what changed.
import { text } from 'node:stream/consumers';
import { badInput } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import { caseHashOf } from '../formats/case-hash.ts';
import { formatOf, isGzipName } from '../formats/format.ts';
import { exportFile } from '../sdk/files.ts';
import type { Named, Session } from '../sdk/session.ts';
import { prepareToWrite, writeWhole } from './files.ts';

/** These differ from run to run, and mean nothing on another machine. */
const LEFT_OUT = ['latency_ms', 'attempts', 'trace_id', 'span_id'];

export async function prepareBaselineFile(path: string): Promise<void> {
  if (formatOf(path) !== 'JSONL' || isGzipName(path))
    throw badInput(`${path}: --save-baseline writes JSON Lines, so the name must end in .jsonl.`);
  await prepareToWrite(path);
}

type Row = JsonObject & { id: string; trial?: number };

const inOrder = (a: Row, b: Row): number => (a.id === b.id ? (a.trial ?? 1) - (b.trial ?? 1) : a.id < b.id ? -1 : 1);

/** The fields come in one order. The values keep theirs, since evaluators may read an output as text. */
function lineOf({ id, trial, output, ...rest }: Row, withTrials: boolean): string {
  const others = Object.keys(rest).filter((field) => !LEFT_OUT.includes(field));
  const sorted = Object.fromEntries(others.sort().map((field) => [field, rest[field]]));
  return `${JSON.stringify({ id, trial: withTrials ? trial : undefined, output, ...sorted })}\n`;
}

async function exportedRows(...[session, what, name, options]: Parameters<typeof exportFile>): Promise<Row[]> {
  const lines = (await text(await exportFile(session, what, name, options))).split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** Each line says which case it answers, so that it is refused once that case has been edited. */
export async function saveBaseline(
  session: Session,
  { id }: Named,
  version: { number: number; dataset: { name: string } },
  path: string,
): Promise<void> {
  const format = 'JSONL';
  const rows = await exportedRows(session, 'outputs', id, { format });
  const items = await exportedRows(session, 'dataset', version.dataset.name, {
    format,
    datasetVersion: version.number,
  });
  const hashes = new Map(items.map(({ id, input, context }) => [id, caseHashOf({ input, context })]));
  const withTrials = rows.some(({ trial = 1 }) => trial > 1);
  await writeWhole(
    path,
    rows.sort(inOrder).map((row) => lineOf({ ...row, evalgraph_case: hashes.get(row.id) ?? null }, withTrials)),
  );
}
