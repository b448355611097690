import type { Block } from '../reports/blocks.ts';
import type { Layout } from '../sdk/reports.ts';

/** How standard output takes text. */
export const layout = ({ isTTY, columns } = process.stdout): Layout => ({
  width: isTTY ? columns : undefined,
  color: Boolean(isTTY && process.stdout.hasColors()),
});

/** A command's result: its data with --json, and otherwise the server's report or the command's own lines. */
export async function show(
  { json }: { json?: boolean },
  data: unknown,
  report: { text: string } | Block[] | string,
): Promise<void> {
  if (json) return void process.stdout.write(`${JSON.stringify(data, null, 2)}\n`);
  if (typeof report === 'object' && 'text' in report) return void process.stdout.write(report.text);
  const { renderText } = await import('../reports/terminal.ts');
  const blocks: Block[] = typeof report === 'string' ? [{ kind: 'text', text: report }] : report;
  process.stdout.write(renderText(blocks, layout()));
}

export const table = (
  header: string[],
  rows: (string | number | null | undefined)[][],
  whenEmpty = 'There are none.',
): Block[] =>
  rows.length > 0
    ? [{ kind: 'table', header, rows: rows.map((row) => row.map((cell) => String(cell ?? ''))) }]
    : [{ kind: 'text', text: whenEmpty }];

export const when = (instant: string | null): string => instant?.slice(0, 16).replace('T', ' ') ?? '';
