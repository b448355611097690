import { expect, test } from 'vitest';
import { treeRows, unfolded } from '../../src/web/pages/traces/span-tree.ts';

const spans = (...pairs) => pairs.map(([spanId, parentSpanId = null]) => ({ spanId, parentSpanId }));
const outline = (rows) => rows.map(({ span, depth }) => '-'.repeat(depth) + span.spanId).join(' ');

test('children follow their parent, and folding one hides all below it', () => {
  const rows = treeRows(spans(['c', 'b'], ['a'], ['b', 'a'], ['d', 'a']));

  expect(outline(rows)).toBe('a -b --c -d');
  expect(outline(unfolded(rows, new Set(['b'])))).toBe('a -b -d');
});

test('spans whose parent is absent, or that form a cycle, are still shown once', () => {
  expect(outline(treeRows(spans(['a', 'b'], ['b', 'a'], ['c', 'gone'], ['d', 'd'])))).toBe('c a -b d');
});

test('a trace may be deeper than the call stack', () => {
  const chain = Array.from({ length: 50_000 }, (_, at) => ({ spanId: `${at}`, parentSpanId: `${at - 1}` }));

  expect(treeRows(chain)[0].descendants).toBe(49_999);
});
