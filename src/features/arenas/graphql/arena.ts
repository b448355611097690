import { found } from '../../../base/errors.ts';
import type { ArenaEntry as EntryRow, Arena as Row } from '../../../db/client.ts';
import { allOf, sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import type { Context } from '../../../graphql/context.ts';
import { idOf, nodeById } from '../../../graphql/global-id.ts';
import { newestFirst, page } from '../../../graphql/paging.ts';
import { NamedValueInput } from '../../../graphql/values.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { Project } from '../../projects/graphql.ts';
import { arenaTopic, measuresOf, type Spend, spendOf } from '../arenas.ts';
import { type Criteria, checkCriteria, checkWeightNames } from '../criteria.ts';
import { whyNoneCanBeDropped } from '../drop-rule.ts';
import type { Plan } from '../plan.ts';
import { loadMatches } from '../preferences.ts';
import { type Ranking as RankingShape, rank, rankWhatIf } from '../ranking.ts';
import { ArenaConstraintsInput, WEIGHTS } from './criteria.ts';
import { ArenaMatch } from './preferences.ts';
import { Ranking, Standing } from './ranking.ts';

const ArenaStatus = builder.enumType('ArenaStatus', {
  description: 'Where an arena stands.',
  values: {
    RUNNING: { description: 'Its models are being called, or its client died and it waits to be resumed.' },
    COMPLETED: {},
    STOPPED: { description: 'It ended early; `stopReason` says why.' },
  },
});

const ArenaUsage = builder.objectRef<Spend[]>('ArenaUsage').implement({
  description: 'Calls and money so far.',
  fields: (t) => {
    const sum = (field: Exclude<keyof Spend, 'key'>) => (all: Spend[]) =>
      all.reduce((total, spend) => total + spend[field], 0);
    return {
      calls: t.int({ resolve: sum('calls') }),
      plannedCalls: t.int({ resolve: sum('plannedCalls') }),
      unpricedCalls: t.int({
        description: 'Calls of unknown cost, which `costUsd` leaves out.',
        resolve: sum('unpricedCalls'),
      }),
      costUsd: t.float({ description: "What the models' own calls cost, in US dollars.", resolve: sum('costUsd') }),
      judgeCostUsd: t.float({
        description: "What the judges' priced calls cost, in US dollars.",
        resolve: sum('judgeCostUsd'),
      }),
    };
  },
});

const ArenaBudgets = builder.objectRef<Plan['budgets']>('ArenaBudgets').implement({
  description: 'The most that an arena and each of its models may spend, in US dollars.',
  fields: (t) => ({
    maxRunUsd: t.exposeFloat('maxRunUsd', { nullable: true }),
    maxModelUsd: t.exposeFloat('maxModelUsd', { nullable: true }),
  }),
});

const rankingOf = async (context: Context, arena: Row): Promise<RankingShape> =>
  (arena.ranking as RankingShape | null) ?? rank(await measuresOf(context, arena), arena.criteria as Criteria);
const arenaById = async ({ batch }: Context, id: number): Promise<Row> =>
  found((await batch<Row>(sql`select * from arena where id = ${id}`))[0], 'arena');

const ArenaEntry = builder.prismaObject('ArenaEntry', {
  description: 'One model in one arena.',
  fields: (t) => ({
    key: t.exposeString('key'),
    model: t.exposeString('model'),
    provider: t.exposeString('provider', { nullable: true }),
    label: t.exposeString('label', { nullable: true }),
    card: t.expose('card', {
      type: 'JSON',
      nullable: true,
      description: 'The model card: prices, features and privacy terms when the arena ran.',
    }),
    stopReason: t.exposeString('stopReason', { nullable: true, description: 'Why it was skipped, or stopped early.' }),
    dropReason: t.exposeString('dropReason', {
      nullable: true,
      description: 'Why it can no longer win, if it is dropped.',
    }),
    arena: t.relation('arena'),
    experiment: t.relation('experiment', { description: 'Its run `accuracy` holds every case.' }),
    usage: t.field({
      type: ArenaUsage,
      resolve: async ({ arenaId, key }, _, { batch }) =>
        (await batch<Spend>(spendOf(arenaId))).filter((spend) => spend.key === key),
    }),
    standing: t.field({
      type: Standing,
      nullable: true,
      description: 'Its place in the stored ranking. Null while the arena runs.',
      resolve: async ({ arenaId, key }, _, context) =>
        ((await arenaById(context, arenaId)).ranking as RankingShape | null)?.standings.find(
          (standing) => standing.key === key,
        ),
    }),
  }),
});

export const Arena = builder.prismaNode('Arena', {
  ...nodeById,
  description: 'Models side by side on the same cases: an ordinary experiment for each, and a ranking over them.',
  fields: (t) => ({
    project: t.relation('project'),
    dataset: t.relation('dataset'),
    name: t.exposeString('name', { description: 'Runs of the same arena share it.' }),
    label: t.exposeString('label', { nullable: true }),
    description: t.exposeString('description', { nullable: true }),
    status: t.expose('status', { type: ArenaStatus }),
    stopReason: t.exposeString('stopReason', { nullable: true }),
    stopEarly: t.exposeBoolean('stopEarly', { description: 'Whether it drops the models that can no longer win.' }),
    shuffleSeed: t.exposeInt('shuffleSeed', {
      nullable: true,
      description: 'Decides the order of its cases. Null if it was never to stop early.',
    }),
    stopEarlyNote: t.string({
      nullable: true,
      description: 'Why `stopEarly` can drop no model here, if that is so.',
      resolve: ({ stopEarly, criteria, pairwise }) =>
        stopEarly ? whyNoneCanBeDropped(criteria as Criteria, pairwise !== null) : null,
    }),
    runsOnServer: t.boolean({ resolve: ({ plan }) => plan !== null }),
    budgets: t.field({
      type: ArenaBudgets,
      nullable: true,
      description: 'Those that hold now. Null for an arena that a client runs.',
      resolve: ({ plan }) => (plan as Plan | null)?.budgets,
    }),
    evalgraphVersion: t.exposeString('version'),
    config: t.expose('config', {
      type: 'JSON',
      description: 'The config that it ran with. The git commit is on its experiments.',
    }),
    pairwise: t.expose('pairwise', {
      type: 'JSON',
      nullable: true,
      description: 'The `kind` and `config` of the evaluator that compares its models two at a time, if one does.',
    }),
    matches: t.field({
      type: [ArenaMatch],
      description: 'Those that have begun. Empty without `pairwise`.',
      resolve: ({ id, pairwise }, _, { db }) => (pairwise === null ? [] : loadMatches(db, id)),
    }),
    entries: t.relation('entries', { type: ArenaEntry, query: { orderBy: { experimentId: 'asc' } } }),
    usage: t.field({ type: ArenaUsage, resolve: ({ id }, _, { batch }) => batch<Spend>(spendOf(id)) }),
    ranking: t.field({
      type: Ranking,
      description:
        'The stored ranking or, while the arena runs, the ranking so far. With weights or constraints it is a what-if, which calls no model and stores nothing.',
      args: {
        weights: t.arg({ type: [NamedValueInput], description: WEIGHTS }),
        constraints: t.arg({
          type: ArenaConstraintsInput,
          description: "Replaces all of the arena's own constraints.",
        }),
      },
      async resolve(arena, { weights, constraints }, context) {
        if (!weights && !constraints) return { ...(await rankingOf(context, arena)), hypothetical: false };
        const own = arena.criteria as Criteria;
        const criteria = checkCriteria({
          ...own,
          weights: weights ?? own.weights,
          constraints: constraints ?? own.constraints,
        });
        const measures = await measuresOf(context, arena);
        checkWeightNames(criteria.weights, own, measures.entries);
        return { ...rankWhatIf(measures, criteria), hypothetical: true };
      },
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true }),
  }),
});

const ArenaConnection = connectionOf(Arena, 'Arena');
const ArenaEntryConnection = connectionOf(ArenaEntry, 'ArenaEntry');

builder.prismaObjectFields(Project, (t) => ({
  arenas: t.field({
    type: ArenaConnection,
    description: 'Newest first.',
    args: { ...pageArgs(t.arg), name: t.arg.string() },
    resolve: ({ id }, { name, ...args }, context) =>
      page<Row>(context, args, newestFirst('arena', 'project_id', id, name != null && sql`name = ${name}`)),
  }),
  arenaEntries: t.field({
    type: ArenaEntryConnection,
    description: 'One model across arenas, newest first.',
    args: { ...pageArgs(t.arg), key: t.arg.string({ required: true }), arenaName: t.arg.string() },
    resolve: ({ id }, { key, arenaName, ...args }, context) =>
      page<EntryRow>(context, args, {
        select: sql`arena_entry.*`,
        from: sql`arena_entry join arena on arena.id = arena_id`,
        where: allOf(sql`project_id = ${id} and key = ${key}`, arenaName != null && sql`name = ${arenaName}`),
        parent: id,
        orderBy: [[sql`arena_id`, 'int']],
        descending: true,
      }),
  }),
}));

builder.prismaObjectField(Experiment, 'arenaEntry', (t) =>
  t.relation('arenaEntry', { type: ArenaEntry, nullable: true }),
);

builder.subscriptionField('arenaProgress', (t) =>
  t.field({
    type: Arena,
    description: 'The current state at once, then every two seconds while it changes, ending after the final state.',
    args: { id: t.arg.globalID({ for: Arena, required: true }) },
    async subscribe(_, args, { db, notifications }) {
      const id = idOf(args.id);
      // The counters are read only so that a change shows.
      const counters = {
        select: {
          stopReason: true,
          dropReason: true,
          experiment: { select: { outputCount: true, runs: { select: { scored: true, errors: true } } } },
        },
      };
      const read = async () => {
        const arena = await db.arena.findUnique({ where: { id } });
        const progress = await db.arenaEntry.findMany({ where: { arenaId: id }, orderBy: { key: 'asc' }, ...counters });
        return arena && { ...arena, progress };
      };
      found(await read(), 'arena');
      return notifications.watch({ topic: arenaTopic(id), read, isFinal: ({ status }) => status !== 'RUNNING' });
    },
    resolve: (arena: Row) => arena,
  }),
);
