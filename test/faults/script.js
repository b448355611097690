import { setTimeout as sleep } from 'node:timers/promises';
import { randomLcg, randomUniform } from 'd3-random';
import { range } from './support.js';

const MODEL_FAILURES = [{ status: 500 }, { status: 429 }, { status: 503, delayMs: 3_000 }, 'This is no verdict.'];

/** Each kind of fault takes a number from 0 to 1, which says how it goes, and ends when its target is back. */
function kindsOf({ apis, workers, cluster, model }) {
  const kill = (service) => {
    service.kill();
    return service.ready();
  };
  const restart = (mode) => async (_, size) => {
    // A process exits if Postgres is away when it starts, so on a slow machine close restarts would let none come up.
    await Promise.all([...apis, ...workers].map((service) => service.ready()));
    await cluster.stop(mode);
    await sleep(size * 4_000);
    await cluster.start();
  };
  async function breakModel(_, size) {
    const { reply } = model;
    model.reply = () => MODEL_FAILURES[Math.floor(size * MODEL_FAILURES.length)];
    await sleep(4_000);
    model.reply = reply;
  }
  const killWorker = { name: 'worker killed', targets: workers, inflict: kill };
  return [
    killWorker,
    killWorker,
    // A worker is given up after 12 seconds, so a long pause wakes one whose jobs others have taken.
    { name: 'worker paused briefly', targets: workers, inflict: (worker, size) => worker.pause(size * 8_000) },
    { name: 'worker paused until given up', targets: workers, inflict: (worker) => worker.pause(20_000) },
    { name: 'API killed', targets: apis, inflict: kill },
    { name: 'Postgres restarted', targets: [cluster], inflict: restart('fast') },
    { name: 'Postgres crashed', targets: [cluster], inflict: restart('immediate') },
    { name: 'model broken', targets: [model], inflict: breakModel },
  ];
}

/** Faults overlap, but those of one target take turns. The seed fixes their order, targets and sizes. */
export async function inflictFaults(deployment, { count, seed }) {
  const random = randomUniform.source(randomLcg(seed))();
  const kinds = kindsOf(deployment);
  // Dealt from shuffled decks, so that even a short run has every kind.
  const deck = () =>
    kinds
      .map((kind) => ({ kind, place: random() }))
      .sort((a, b) => a.place - b.place)
      .map(({ kind }) => kind);
  const dealt = range(Math.ceil(count / kinds.length)).flatMap(deck);
  const [latest, counts] = [new Map(), {}];
  for (const [at, { name, targets, inflict }] of dealt.slice(0, count).entries()) {
    const [target, size] = [targets[Math.floor(random() * targets.length)], random()];
    await sleep(1_000 + random() * 3_000);
    const inTurn = async () => {
      await target.ready?.();
      console.error(`fault ${at + 1}: ${name}${target.name ? ` (${target.name})` : ''}`);
      await inflict(target, size);
      counts[name] = (counts[name] ?? 0) + 1;
    };
    latest.set(target, (latest.get(target) ?? Promise.resolve()).then(inTurn));
    // A failure is reported below, once the others have been inflicted.
    latest.get(target).catch(() => {});
  }
  await Promise.all(latest.values());
  return counts;
}
