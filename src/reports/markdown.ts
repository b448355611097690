import { type Block, type Cell, oneLine, type Tone, textOf } from './blocks.ts';

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_LENGTH = 60_000;
const MARKS: Record<Tone, string> = { good: '✅ ', bad: '❌ ', unsure: '⚠️ ' };

/** No markup, and nothing that a code host would turn into a mention, a reference, a link or an emoji. */
function escaped(text: string): string {
  return oneLine(text)
    .replace(/[\\`*[\]<>|~&$#]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
    .replace(/(?:[@#!:]|\bwww|\bGH-)(?=[^\s\u200b])/gi, '$&\u200b')
    .trim()
    .replace(/^([-+=]|\d+[.)])(?=\s|$|[-=])/, (start) => `${start.slice(0, -1)}\\${start.at(-1)}`);
}

const marked = (cell: Cell): string =>
  (typeof cell !== 'string' && cell.tone ? MARKS[cell.tone] : '') + escaped(textOf(cell));
const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;

function render(block: Block): string {
  switch (block.kind) {
    case 'verdict':
      return `## ${marked(block)}`;
    case 'heading':
      return `### ${marked(block)}`;
    case 'text':
      return marked(block);
    case 'link':
      return `[${escaped(block.text)}](<${block.url.replace(/[<>\s\\]/g, encodeURIComponent)}>)`;
    case 'list':
      return block.items.map((item) => `- ${escaped(item)}`).join('\n');
    case 'table':
      return [
        row(block.header.map(escaped)),
        row(block.header.map(() => '---')),
        ...block.rows.map((cells) => row(cells.map(marked))),
      ].join('\n');
    case 'case':
      return [
        `**${escaped(block.title)}**\n`,
        ...block.fields.map(([label, text]) => `- *${escaped(label)}:* ${escaped(text)}`),
      ].join('\n');
  }
}

/** For a pull request. The verdict comes first, so a report that is too long loses its end. */
export function renderMarkdown(blocks: Block[]): string {
  const text = blocks.map(render).join('\n\n');
  if (text.length <= MAX_LENGTH) return `${text}\n`;
  return `${text.slice(0, text.lastIndexOf('\n', MAX_LENGTH))}\n\nThe rest is in the JSON report.\n`;
}
