import colors from 'picocolors';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { type Block, type Cell, oneLine, textOf } from './blocks.ts';

/** Below this, the last column moves to a line of its own. */
const NARROWEST_COLUMN = 28;

export interface Terminal {
  width?: number;
  color?: boolean;
}

export function renderText(blocks: Block[], { width: given, color = false }: Terminal = {}): string {
  // A terminal that does not know its size reports 0 columns.
  const width = given && given > 0 ? given : Infinity;
  const { bold, dim, green, red, yellow } = colors.createColors(color);
  const tones = { good: green, bad: red, unsure: yellow };
  const paint = (cell: Cell): string =>
    (typeof cell === 'string' || !cell.tone ? String : tones[cell.tone])(oneLine(textOf(cell)));
  const pad = (text: string, size: number): string => text + ' '.repeat(Math.max(0, size - stringWidth(text)));

  /** `text` after `lead`, wrapped under its own start. */
  function hanging(lead: string, text: string): string {
    const indent = stringWidth(lead);
    if (width === Infinity || indent + stringWidth(text) <= width) return (lead + text).trimEnd();
    if (indent > 4 && width - indent < NARROWEST_COLUMN) return `${lead.trimEnd()}\n${hanging('    ', text)}`;
    return (
      lead + wrapAnsi(text, Math.max(width - indent, 10), { hard: true }).replaceAll('\n', `\n${' '.repeat(indent)}`)
    );
  }

  function columns(rows: string[][], indent = ''): string {
    const sizes = (rows[0] ?? []).map((_, at) =>
      rows.reduce((most, row) => Math.max(most, stringWidth(row[at] ?? '')), 0),
    );
    const lead = (row: string[]): string =>
      row
        .slice(0, -1)
        .map((cell, at) => pad(cell, (sizes[at] ?? 0) + 2))
        .join('');
    return rows.map((row) => hanging(indent + lead(row), row.at(-1) ?? '')).join('\n');
  }

  function render(block: Block): string {
    switch (block.kind) {
      case 'verdict':
      case 'heading':
        return hanging('', bold(paint(block)));
      case 'text':
        return hanging('', paint(block));
      case 'link':
        return `${paint(block)}: ${oneLine(block.url)}`;
      case 'list':
        return block.items.map((item) => hanging('- ', paint(item))).join('\n');
      case 'table':
        return columns([
          block.header.map((title) => title && dim(paint(title))),
          ...block.rows.map((row) => row.map(paint)),
        ]);
      case 'case':
        return `${hanging('', paint(block.title))}\n${columns(
          block.fields.map(([label, text]) => [dim(paint(label)), paint(text)]),
          '  ',
        )}`;
    }
  }

  return `${blocks.map((block, at) => (at === 0 ? '' : blocks[at - 1]?.kind === 'heading' ? '\n' : '\n\n') + render(block)).join('')}\n`;
}
