// What users do meanwhile. A write is noted once it is acknowledged, and is never sent again after that.
import { setTimeout as sleep } from 'node:timers/promises';
import { exportOf, newTraceId, post, range, span } from './support.js';

const SLUG = 'faults';
const ITEMS = { code: 500, judged: 32 };
const OUTPUTS_PER_WRITE = 250;
const JUDGE = { name: 'polite', kind: 'llm_judge', config: { rubric: 'Is it polite?' } };
const MONITOR = { name: 'errors', figure: 'ERROR_RATE', filter: { name: 'watched' }, bound: 0.3, quietSeconds: 2 };
/** The watched traces fail for a while now and then, so that the monitor fires and recovers. */
const watchedFields = (round) => ({ name: 'watched', status: { code: round % 20 < 6 ? 2 : 0 } });
const ENDED = /COMPLETED|FAILED|CANCELLED|SCORED|ERROR/;

/** Three answers in four are right, for code and for the judge. */
export const RIGHT_SHARE = 0.75;
const isRight = (at) => at % 4 !== 0;
export const judgeReply = ({ name }) => ({ reason: 'So.', passed: name === 'true', score: Number(name === 'true') });

export class Traffic {
  acknowledged = { outputs: [], scorings: [], spans: [], interactions: [] };
  /** The last state that a subscriber was told, by id. */
  heard = new Map();
  counts = { 'requests sent again': 0, 'subscriptions reopened': 0, 'judge runs retried': 0 };
  #apis;
  #turn = 0;
  #sending = true;
  #projectId;

  constructor(apis) {
    this.#apis = apis;
  }

  async prepare(webhookUrl) {
    const [api] = this.#apis;
    const projectId = (await api.mutate('createProject', { name: SLUG })).id;
    this.#projectId = projectId;
    const create = async (noun, fields) => (await api.mutate(`create${noun}`, { projectId, ...fields })).id;
    const suite = async (name, evaluators, answer) => {
      const datasetId = await create('Dataset', { name });
      const items = range(ITEMS[name]).map((at) => ({ key: `c${at}`, input: at, expectedOutput: 'yes' }));
      await api.mutate('upsertDatasetItems', { datasetId, items }, '{ created }');
      const evaluatorIds = await Promise.all(evaluators.map((fields) => create('Evaluator', fields)));
      return { name, datasetId, evaluatorIds, answer };
    };
    const kinds = ['exact_match', 'slow_match'].map((kind) => ({ name: kind, kind }));
    const code = await suite('code', kinds, (at) => (isRight(at) ? 'yes' : 'no'));
    // No two answers are alike, so the cache cannot stand in for the model.
    const judged = await suite('judged', [JUDGE], (at, round) => `CASE-${isRight(at)} ${round} ${at}`);
    const metricsSetId = await create('MetricsSet', { name: 'live', entries: [JUDGE] });
    await api.mutate('setMonitor', { projectId, webhookUrl, ...MONITOR }, '{ secret }');
    return { code, judged, metricsSetId };
  }

  /** Sends until `stop` is called, and ends when subscribers have heard the end of all that was begun. */
  async run({ code, judged, metricsSetId }) {
    void this.#followInteractions();
    await Promise.all([
      ...[code, judged].map((suite) => this.#repeat(5_000, (round) => this.#score(suite, round))),
      this.#repeat(1_000, (round) => this.#sendTraces(undefined, () => watchedFields(round))),
      this.#repeat(1_000, () => this.#sendLateTraces()),
      this.#repeat(1_000, (round) => this.#submit(metricsSetId, `turn-${round}`)),
    ]);
    await this.#submit(metricsSetId, 'last');
    while (this.#unheard().length > 0) await sleep(200);
  }

  stop() {
    this.#sending = false;
  }

  /** A round does not wait for the one before, so every fault finds work under way. */
  async #repeat(everyMs, step) {
    const rounds = [];
    while (this.#sending) {
      rounds.push(step(rounds.length));
      // A failure is reported below.
      rounds.at(-1).catch(() => this.stop());
      await sleep(everyMs);
    }
    await Promise.all(rounds);
  }

  /** Tries each API in turn, as a balancer would. A refusal with a code is no outage, and ends the run. */
  async #persist(attempt, counter = 'requests sent again') {
    for (;;) {
      try {
        return await attempt(this.#apis[this.#turn++ % this.#apis.length]);
      } catch (error) {
        if (/^(BAD_USER_INPUT|NOT_FOUND|CONFLICT|GRAPHQL_)/.test(error.code)) throw error;
        this.counts[counter]++;
        await sleep(300);
      }
    }
  }

  #mutate(...args) {
    return this.#persist((api) => api.mutate(...args));
  }

  async #score({ name, datasetId, evaluatorIds, answer }, round) {
    const { id: experimentId } = await this.#mutate('createExperiment', { datasetId, name: `${name} ${round}` });
    const all = range(ITEMS[name]).map((at) => ({ itemKey: `c${at}`, output: answer(at, round) }));
    while (all.length > 0) {
      const outputs = all.splice(0, OUTPUTS_PER_WRITE);
      await this.#mutate('recordOutputs', { experimentId, outputs });
      this.acknowledged.outputs.push(...outputs.map((output) => ({ experimentId, ...output })));
    }
    let scoring = await this.#mutate('startScoring', { experimentId, evaluatorIds });
    for (;;) {
      const noted = { id: scoring.id };
      this.acknowledged.scorings.push(noted);
      await this.#watch(scoring.id);
      const { runs } = await this.#persist((api) => api.node(scoring.id, 'runs { id status summary { errors } }'));
      const spoilt = name === 'judged' && runs.find(({ status, summary }) => status === 'FAILED' || summary.errors > 0);
      if (!spoilt) return;
      // A model's failure is reported, not hidden, and the remedy is the user's.
      noted.retried = true;
      this.counts['judge runs retried']++;
      await sleep(1_000);
      scoring = await this.#mutate('retryErrors', { runId: spoilt.id });
    }
  }

  /** A stream that ends well is trusted, so one that ends well too early fails the checks. */
  #watch(id) {
    const query = 'subscription ($id: ID!) { scoringProgress(id: $id) { status done } }';
    return this.#persist(async (api) => {
      for await (const { status, done } of api.subscribe(query, { id })) this.heard.set(id, `${status} ${done}`);
    }, 'subscriptions reopened');
  }

  /** Each trace comes in two exports, its root last. */
  async #sendTraces(traceIds = range(10).map(newTraceId), fieldsOf = () => ({})) {
    for (const ids of [[2, 3, 4], [1]]) {
      const spans = traceIds.flatMap((traceId) => ids.map((id) => span(traceId, id, id - 1, {}, fieldsOf(id))));
      await this.#persist(async (api) => {
        const reply = await post({ api, slug: SLUG }, exportOf(spans));
        const body = await reply.text();
        if (!reply.ok) throw new Error(body);
      });
      this.acknowledged.spans.push(...spans.map(({ traceId, spanId }) => ({ traceId, spanId })));
    }
  }

  /** Old enough to be rolled up. Each is scored before it comes and again after, and its root moves its start. */
  async #sendLateTraces() {
    const traceIds = range(20).map(newTraceId);
    const score = (value) =>
      this.#mutate('recordScores', {
        projectId: this.#projectId,
        scores: traceIds.map((traceId) => ({ traceId, name: 'late', value })),
      });
    await score(0.25);
    await this.#sendTraces(traceIds, (id) => ({ at: (id === 1 ? -3 : -2) * 3_600_000 }));
    await score(0.75);
  }

  async #submit(metricsSetId, externalId) {
    const fields = { metricsSetId, externalId, question: 'Open today?', answer: `CASE-true ${externalId}` };
    const { id } = await this.#mutate('submitLiveInteraction', { projectId: this.#projectId, ...fields });
    this.acknowledged.interactions.push({ id });
  }

  #unheard() {
    return this.acknowledged.interactions.filter(({ id }) => !ENDED.test(this.heard.get(id)));
  }

  /** A feed tells only what happens while it is open, so its first event is the time to ask what was missed. */
  #followInteractions() {
    const query = 'subscription ($id: ID!) { liveInteractionUpdated(projectId: $id) { id judgeStatus } }';
    const missed = 'liveInteractions(first: 1000) { nodes { id judgeStatus } }';
    return this.#persist(async (api) => {
      let caughtUp = false;
      for await (const event of api.subscribe(query, { id: this.#projectId })) {
        const earlier = caughtUp ? [] : (await api.node(this.#projectId, missed)).liveInteractions.nodes;
        caughtUp = true;
        for (const { id, judgeStatus } of [event, ...earlier])
          if (ENDED.test(judgeStatus)) this.heard.set(id, judgeStatus);
      }
    }, 'subscriptions reopened');
  }
}
