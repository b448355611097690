import { dollars } from '../../base/words.ts';
import { type Block, excerpt, figure } from '../../reports/blocks.ts';
import { graphql } from '../../sdk/graphql.ts';
import type { Session } from '../../sdk/session.ts';
import { table, when } from '../output.ts';
import { findArena, storedCases } from './stored.ts';

const Arenas = graphql(`
  query ArenaHistory($slug: String!, $name: String, $first: Int!) {
    project(slug: $slug) { arenas(first: $first, name: $name) { nodes { id name label status createdAt usage { calls costUsd } ranking { tooClose winner { key composite } } } } }
  }
`);
const OfModel = graphql(`
  query ModelHistory($slug: String!, $name: String, $key: String!, $first: Int!) {
    project(slug: $slug) { arenaEntries(first: $first, key: $key, arenaName: $name) {
      nodes { arena { id name createdAt } standing { status rank composite accuracy costPer1kCallsUsd meanLatencyMs } }
    } }
  }
`);

export interface HistoryOptions {
  model?: string;
  case?: string;
  flaky?: boolean;
  limit: number;
}

async function flakyCases(session: Session, name: string | undefined): Promise<[unknown, Block[]]> {
  const rows: { case: string; model: string; passed: number; trials: number }[] = [];
  for await (const { item, cells } of storedCases(session, await findArena(session, name), { flaky: true })) {
    for (const model of new Set(cells.map(({ key }) => key))) {
      const own = cells.filter(({ key, result }) => key === model && result?.status === 'SCORED' && !result.missing);
      const passed = own.filter(({ result }) => result?.passed).length;
      if (passed > 0 && passed < own.length) rows.push({ case: item.key, model, passed, trials: own.length });
    }
  }
  return [
    rows,
    table(
      ['case', 'model', 'passed'],
      rows.map((row) => [row.case, row.model, `${row.passed} of ${row.trials}`]),
      'No model both passed and failed a case. It takes more than one trial to tell.',
    ),
  ];
}

/** Gives the data and its table. */
export async function historyOf(
  session: Session,
  name: string | undefined,
  options: HistoryOptions,
): Promise<[unknown, Block[]]> {
  const { api, slug } = session;
  const first = options.limit;
  if (options.flaky) return flakyCases(session, name);
  if (options.model !== undefined) {
    const entries =
      (await api.request(OfModel, { slug, name, key: options.model, first })).project?.arenaEntries.nodes ?? [];
    const rows = entries.map(({ arena, standing }) => [
      when(arena.createdAt),
      arena.name,
      standing?.rank ?? standing?.status.toLowerCase(),
      figure(standing?.composite),
      figure(standing?.accuracy),
      figure(standing?.costPer1kCallsUsd),
      figure(standing?.meanLatencyMs, 0),
    ]);
    return [entries, table(['when', 'arena', 'rank', 'composite', 'accuracy', '$ per 1k calls', 'mean ms'], rows)];
  }
  const arenas = (await api.request(Arenas, { slug, name, first })).project?.arenas.nodes ?? [];
  if (options.case === undefined) {
    const rows = arenas.map(({ id, name, label, status, createdAt, usage, ranking: { winner, tooClose } }) => [
      when(createdAt),
      name,
      label,
      status.toLowerCase(),
      winner && `${winner.key}${tooClose ? ' (too close)' : ''}`,
      dollars(usage.costUsd),
      id,
    ]);
    return [arenas, table(['when', 'arena', 'label', 'status', 'winner', 'cost', 'id'], rows)];
  }
  const found = [];
  for (const { id, createdAt } of arenas) {
    for await (const { cells } of storedCases(session, id, { itemKey: options.case }))
      found.push(...cells.map((cell) => ({ arenaId: id, createdAt, ...cell })));
  }
  const rows = found.map(({ createdAt, key, trial, result, output }) => [
    when(createdAt),
    key,
    trial,
    figure(result?.score),
    excerpt(output.error ?? output.output ?? '', 80),
  ]);
  return [found, table(['when', 'model', 'trial', 'score', 'output'], rows)];
}
