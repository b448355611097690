import type { Block } from '../sdk/reports/blocks.ts';

/** A command's result: its data with --json, and otherwise its report. */
export async function show({ json }: { json?: boolean }, data: unknown, report: Block[] | string): Promise<void> {
  if (json) return void process.stdout.write(`${JSON.stringify(data, null, 2)}\n`);
  const { renderText, terminalOf } = await import('../sdk/reports/terminal.ts');
  process.stdout.write(
    renderText(typeof report === 'string' ? [{ kind: 'text', text: report }] : report, terminalOf(process.stdout)),
  );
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
