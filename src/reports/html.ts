import { escapeUTF8 } from 'entities/escape';
import { type Block, type Cell, oneLine, type Tone, textOf } from './blocks.ts';

/** Each is legible on a light and on a dark page. The mark says the same where a notebook strips styles. */
const TONES: Record<Tone, { color: string; mark: string }> = {
  good: { color: '#238636', mark: '✅ ' },
  bad: { color: '#da3633', mark: '❌ ' },
  unsure: { color: '#9e6a03', mark: '⚠️ ' },
};
const CELL_STYLE = 'style="text-align: left; vertical-align: top; padding: 0.2em 0.8em 0.2em 0"';
/** Notebooks typeset the text between two dollar signs as a formula, except inside these classes. */
const NO_FORMULAS = 'tex2jax_ignore mathjax_ignore';

const escaped = (text: string): string => escapeUTF8(oneLine(text).toWellFormed());

function marked(cell: Cell): string {
  const text = escaped(textOf(cell));
  if (typeof cell === 'string' || !cell.tone) return text;
  const { color, mark } = TONES[cell.tone];
  return `<span style="color: ${color}">${mark}${text}</span>`;
}

const cellOf = (tag: 'th' | 'td', cell: Cell): string => `<${tag} ${CELL_STYLE}>${marked(cell)}</${tag}>`;
const rowOf = (tag: 'th' | 'td', cells: Cell[]): string =>
  `<tr>${cells.map((cell) => cellOf(tag, cell)).join('')}</tr>`;

function render(block: Block): string {
  switch (block.kind) {
    case 'verdict':
      return `<h3>${marked(block)}</h3>`;
    case 'heading':
      return `<h4>${marked(block)}</h4>`;
    case 'text':
      return `<p>${marked(block)}</p>`;
    case 'link':
      return /^https?:\/\//i.test(block.url)
        ? `<p><a href="${escaped(block.url)}" rel="noreferrer">${escaped(block.text)}</a></p>`
        : `<p>${escaped(`${block.text}: ${block.url}`)}</p>`;
    case 'list':
      return `<ul>${block.items.map((item) => `<li>${escaped(item)}</li>`).join('')}</ul>`;
    case 'table':
      return `<table><thead>${rowOf('th', block.header)}</thead><tbody>${block.rows.map((row) => rowOf('td', row)).join('')}</tbody></table>`;
    case 'case': {
      const rows = block.fields.map(([label, text]) => `<tr>${cellOf('th', label)}${cellOf('td', text)}</tr>`);
      return `<p><strong>${escaped(block.title)}</strong></p><table><tbody>${rows.join('')}</tbody></table>`;
    }
  }
}

/** For a notebook: one element, with no script and no style sheet, so that it changes nothing else on the page. */
export const renderHtml = (blocks: Block[]): string =>
  `<div class="evalgraph-report ${NO_FORMULAS}">\n${blocks.map(render).join('\n')}\n</div>\n`;
