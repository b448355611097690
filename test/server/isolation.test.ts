import { join } from 'node:path';
import pg from 'pg';
import { describe, expect, onTestFinished } from 'vitest';
import { encodeGlobalID, parseGlobalID } from '../../src/base/global-id.ts';
import { NODES, operationsOnIds } from '../support/fields.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { oneOfEach } from '../support/one-of-each.ts';
import { Project, testWith } from '../support/project.ts';
import { exportOf, newTraceId, post, send, span, spanIdOf, traceOf } from '../support/traces.ts';

const receiver = await startModel(() => ({ status: 200 }));
const config = `webhooks: {allowed_hosts: ["${new URL(receiver.url).host}"]}`;

const keyFor = async ({ api, id: projectId }) =>
  (await api.mutate('createApiKey', { name: 'key', scopes: ['ADMIN'], projectId }, '{ secret }')).secret;

const test = testWith({ configFile: join(folderWith({ 'c.yaml': config }), 'c.yaml'), apiKey: 'operator' }).extend({
  /** Two projects with one object of every type each, and a key that is limited to the first. */
  pair: [
    async ({ server: { api } }, use) => {
      const mine = await Project.create(api);
      const theirs = await Project.create(api);
      const own = await oneOfEach(mine, receiver.url);
      const foreign = await oneOfEach(theirs, receiver.url);
      const secret = await keyFor(mine);
      await use({ mine, theirs, own, foreign, secret, keyed: api.as(secret) });
    },
    { scope: 'file' },
  ],
});

const UNUSED = Object.fromEntries(NODES.map(({ name }) => [name, encodeGlobalID(name, 1_000_000)]));

function idAfter(id) {
  const { typename, id: number } = parseGlobalID(id);
  return encodeGlobalID(typename, Number(number) + 1);
}

const outcomeOf = (reply) =>
  reply.then(
    (data) => ({ data }),
    ({ code, message }) => ({ code, message }),
  );

/** The outcome of each operation, by the place of its id. */
async function outcomesOf(api, operations) {
  const outcomes = {};
  for (const { place, kind, query, variables } of operations) {
    const reply = kind === 'subscription' ? api.subscribe(query, variables).next() : api.request(query, variables);
    outcomes[place] = await outcomeOf(reply);
  }
  return outcomes;
}

/** Runs `step` on what the guard has read of some ids' projects, before the guard or any resolver goes on. */
function afterGuardReads(step) {
  // A query that counts towards a reply's size goes through a client, and any other through the pool.
  for (const { prototype } of [pg.Pool, pg.Client]) {
    const { query } = prototype;
    prototype.query = function (statement, ...rest) {
      const reply = query.call(this, statement, ...rest);
      if (!reply?.then || !/ as owner from /.test(statement.text)) return reply;
      return reply.then(async (result) => {
        await step(result);
        return result;
      });
    };
    onTestFinished(() => {
      prototype.query = query;
    });
  }
}

describe('every argument that takes an id', () => {
  test("refuses another project's, and node gives null for it", async ({ pair: { own, foreign, keyed } }) => {
    expect(Object.keys(own).sort()).toEqual(NODES.map(({ name }) => name).sort());
    const outcomes = Object.entries(await outcomesOf(keyed, operationsOnIds(own, foreign)));

    expect(outcomes.length).toBeGreaterThan(100);
    for (const [place, outcome] of outcomes) {
      const refusal = { code: 'FORBIDDEN', message: 'This key is for another project.' };
      expect.soft(outcome, place).toEqual(place.startsWith('Query.node ') ? { data: null } : refusal);
    }
    for (const id of Object.values(own)) expect(await keyed.node(id, 'id')).toEqual({ id });
  });

  test('finds nothing for one that has no row, even if the row is committed just after the guard has looked', async ({
    pair: { mine, own, foreign, keyed },
  }) => {
    const unused = await outcomesOf(keyed, operationsOnIds(own, UNUSED));
    for (const [place, { code, data }] of Object.entries(unused)) {
      if (code) expect.soft(code, place).not.toBe('INTERNAL_SERVER_ERROR');
      else expect.soft(JSON.stringify(data), place).toMatch(/^(null|0|false|\[\]|\{"\w+":null\})$|"totalCount":0/);
    }

    // The guard reads as it would while the other project's rows were not yet committed.
    let hidden = 0;
    afterGuardReads((result) => {
      const committed = result.rows.filter((row) => String(row.at(-1)) === parseGlobalID(mine.id).id);
      hidden += result.rows.length - committed.length;
      result.rows = committed;
    });
    expect(await outcomesOf(keyed, operationsOnIds(own, foreign))).toEqual(unused);
    expect(hidden).toBe(Object.keys(unused).length);
  });

  test("refuses to join two projects' rows, even for a key that reaches both", async ({ api, pair }) => {
    const { own, foreign } = pair;
    const mixed = [...operationsOnIds(own, foreign)].filter(
      ({ kind, variables }) =>
        kind === 'mutation' && Object.values(own).some((id) => JSON.stringify(variables).includes(`"${id}"`)),
    );
    const outcomes = await outcomesOf(api, mixed);

    expect(mixed.length).toBeGreaterThan(15);
    expect(Object.entries(outcomes).filter(([, { code }]) => !code || code === 'INTERNAL_SERVER_ERROR')).toEqual([]);
  });
});

describe('a row that another project creates between the guard and the resolver', () => {
  /** Gives the outcome of `request`, during which `create` makes the row with the id that follows `last`. */
  async function race(last, create, request) {
    let creation;
    afterGuardReads(() => (creation ??= create()));
    const outcome = await outcomeOf(request(idAfter(last)));
    expect(await creation).toBe(idAfter(last));
    return outcome;
  }

  test('is not read', async ({ pair: { theirs, foreign, keyed } }) => {
    const create = () => theirs.experiment(foreign.Dataset);
    expect(await race(await create(), create, (id) => keyed.node(id, 'name dataset { name }'))).toEqual({ data: null });
  });

  test('is not written', async ({ api, pair: { theirs, foreign, keyed } }) => {
    const create = () => theirs.experiment(foreign.Dataset, [], { name: 'theirs' });
    const last = await create();
    const outcome = await race(last, create, (id) => keyed.mutate('updateExperiment', { id, name: 'mine' }));

    expect(outcome.code).toBe('NOT_FOUND');
    expect(await api.node(idAfter(last), 'name')).toEqual({ name: 'theirs' });
  });

  for (const transport of ['subscribe', 'subscribeOverSse']) {
    test(`is not watched, with ${transport}`, async ({ api, pair: { foreign, keyed } }) => {
      const arena = { datasetId: foreign.Dataset, name: 'arena', entries: [{ key: 'm', model: 'm' }] };
      const create = async () => (await api.mutate('createArena', arena)).id;
      const watch = (id) => keyed[transport](`subscription { arenaProgress(id: "${id}") { name } }`).next();
      expect((await race(await create(), create, watch)).code).toBe('NOT_FOUND');
    });
  }
});

describe('outside the arguments that take an id', () => {
  const langfuse = async (api, slug, secret, path, body?) => {
    const reply = await fetch(`${api.url}/api/public${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Basic ${btoa(`${slug}:${secret}`)}`, 'content-type': 'application/json' },
      body,
    });
    return { status: reply.status, body: await reply.json() };
  };

  test("a project's key cannot tell another project's slug from one that nobody has", async ({ api, pair }) => {
    const { theirs, keyed, secret } = pair;
    const repliesFor = async (slug) => [
      (await outcomeOf(keyed.request(`{ project(slug: "${slug}") { id } }`))).code,
      (await outcomeOf(keyed.mutate('recordScores', { projectSlug: slug, scores: [] }))).code,
      (await post({ api: keyed, slug }, exportOf([]))).status,
      (await langfuse(api, slug, secret, '/projects')).status,
      (await langfuse(api, slug, secret, '/otel/v1/traces', exportOf([]))).status,
    ];
    for (const slug of [theirs.slug, 'nobody'])
      expect(await repliesFor(slug), slug).toEqual(['FORBIDDEN', 'FORBIDDEN', 403, 403, 403]);
  });

  test("X-Project-Id takes a project's id alone, and from a project's key only its own", async ({ api, pair }) => {
    const { mine, theirs, keyed } = pair;
    const statusOf = async ({ headers }, id) => {
      const request = { method: 'POST', body: exportOf([]) };
      const all = { ...headers, 'content-type': 'application/json', 'x-project-id': id };
      return (await fetch(`${api.url}/v1/traces`, { ...request, headers: all })).status;
    };
    expect(await statusOf(keyed, mine.id)).toBe(200);
    expect(await statusOf(keyed, theirs.id)).toBe(403);
    expect(await statusOf(keyed, UNUSED.Project)).toBe(403);
    expect(await statusOf(api, encodeGlobalID('Dataset', parseGlobalID(theirs.id).id))).toBe(400);
  });

  test("a span that names another project's experiment or dataset fails as if there were none", async ({ pair }) => {
    const { mine, foreign } = pair;
    const errorFor = async (attributes) => {
      const traceId = newTraceId();
      await send(mine, span(traceId, 1, undefined, attributes));
      const read = async () => (await traceOf(mine, traceId, 'binding { error }')).binding?.error;
      await expect.poll(read, { timeout: 20_000 }).toBeTruthy();
      return read();
    };
    const runOn = (datasetId) => ({
      'langfuse.experiment.id': 'run',
      'langfuse.experiment.dataset.id': datasetId,
      'langfuse.experiment.item.id': 'c0',
      'langfuse.experiment.item.root_observation_id': spanIdOf(1),
    });
    expect(
      await Promise.all([
        errorFor({ 'evalgraph.experiment_id': foreign.Experiment, 'evalgraph.item_key': 'c0' }),
        errorFor(runOn(foreign.Dataset)),
        errorFor(runOn(UNUSED.Dataset)),
      ]),
    ).toEqual([
      `This project has no experiment with the id or name "${foreign.Experiment}".`,
      'This project has no such dataset.',
      'This project has no such dataset.',
    ]);
  });

  test("another project's names, trace ids, media ids and cursors find nothing", async ({ api, pair }) => {
    const { mine, theirs, own, foreign, keyed, secret } = pair;
    const { name } = await api.node(foreign.Dataset, 'name');
    const { traceId } = await api.node(foreign.Trace, 'traceId');
    const file = new File(['private'], 'a.txt', { type: 'text/plain' });
    const { mediaId } = await api.mutate('uploadMedia', { projectId: theirs.id, file }, '{ mediaId }');
    const { endCursor } = (await api.node(theirs.id, 'datasets { pageInfo { endCursor } }')).datasets.pageInfo;
    const lookups = `dataset(name: "${name}") { id } trace(traceId: "${traceId}") { id } media(mediaId: "${mediaId}") { mediaId }`;
    await mine.upsert(own.Dataset, [{ key: 'linked', input: 'q', sourceTraceId: traceId }]);

    expect(Object.values(await api.node(theirs.id, lookups))).not.toContain(null);
    expect(await keyed.node(mine.id, lookups)).toEqual({ dataset: null, trace: null, media: null });
    expect(await keyed.node(own.Dataset, 'version { item(key: "linked") { sourceTrace { id } } }')).toEqual({
      version: { item: { sourceTrace: null } },
    });
    expect(
      await keyed.mutate('recordScores', { scores: [{ name: 'n', value: 1, traceId }] }, '{ trace { id } }'),
    ).toEqual([{ trace: null }]);
    await expect(keyed.node(mine.id, `datasets(after: "${endCursor}") { totalCount }`)).rejects.toThrow(/not a cursor/);
    for (const path of [`/v2/datasets/${name}`, `/media/${mediaId}`])
      expect((await langfuse(api, mine.slug, secret, path)).status, path).toBe(404);
  });

  test("a download link cannot be turned to another project's file", async ({ api, pair: { own, foreign, keyed } }) => {
    const linkOf = async (caller, id) =>
      (await caller.node(id, 'exportOutputs(format: CSV) { url }')).exportOutputs.url;
    const mine = await linkOf(keyed, own.Experiment);
    const [theirBody] = (await linkOf(api, foreign.Experiment)).split('.');

    expect((await keyed.download({ url: mine })).status).toBe(200);
    expect((await keyed.download({ url: mine.replace(/^[^.]*/, theirBody) })).status).toBe(403);
  });
});
