// Follows the server's word on when to stop. The rule itself is the server's.
import { setMaxListeners } from 'node:events';
import { badInput } from './errors.ts';
import type { Gate } from './gate.ts';
import { graphql, type SchemaType } from './graphql.ts';
import { notice } from './notice.ts';
import type { Named, Session } from './session.ts';

const Start = graphql(
  `mutation StartEarlyStop($id: ID!, $input: StopEarlyInput!) { startEarlyStop(experimentId: $id, input: $input) { status } }`,
);
const Finish = graphql(`mutation FinishEarlyStop($id: ID!) { finishEarlyStop(experimentId: $id) { status } }`);
const Progress = graphql(
  `subscription EarlyStopProgress($id: ID!) { earlyStopProgress(experimentId: $id) { status allowance notes } }`,
);

const Summary = graphql(
  `query EarlyStopSummary($id: ID!) { node(id: $id) { __typename ... on Experiment { earlyStop { summary } } } }`,
);

/** `seed` repeats the order of an earlier run. */
export type StopEarly = boolean | { seed?: number };
export type StopEarlyInput = SchemaType<'StopEarlyInput'>;

export function checkStopEarly(stopEarly: StopEarly | undefined, gated: boolean): void {
  if (stopEarly === undefined || stopEarly === false) return;
  const { seed = 0, ...unknown } = typeof stopEarly === 'object' && stopEarly !== null ? stopEarly : {};
  if ((stopEarly !== true && typeof stopEarly !== 'object') || Object.keys(unknown).length > 0)
    throw badInput('stopEarly must be true, false or { seed }.');
  if (!Number.isInteger(seed) || seed < 0 || seed >= 2 ** 31)
    throw badInput(`The seed is ${seed}. It must be a whole number from 0 to 2,147,483,647.`);
  if (!gated) throw badInput('Stopping early needs a verdict to stop for. Give a policy or a baseline.');
}

export function stopEarlyInput(
  stopEarly: StopEarly | undefined,
  gate: Gate | undefined,
  localMetrics?: string[],
): StopEarlyInput | undefined {
  if (!stopEarly || !gate) return undefined;
  const { policy, baselineId, baselineAlias, withoutBaseline, promote } = gate;
  const seed = stopEarly === true ? undefined : stopEarly.seed;
  return { policy, baselineId, baselineAlias, withoutBaseline, promote, seed, localMetrics };
}

export async function startEarlyStop({ api }: Session, id: string, input: StopEarlyInput): Promise<void> {
  await api.request(Start, { id, input });
}

/** Whether the experiment has stopped early. */
export async function finishEarlyStop({ api }: Session, id: string): Promise<boolean> {
  return (await api.request(Finish, { id }, { repeatable: true })).finishEarlyStop.status === 'STOPPED';
}

/** For commands whose output would otherwise look like that of a whole experiment. */
export async function noteIfStopped({ api }: Session, { id, name }: Named): Promise<void> {
  const { node } = await api.request(Summary, { id });
  const summary = node?.__typename === 'Experiment' ? node.earlyStop?.summary : undefined;
  if (summary) notice(`note: ${name} is unfinished. ${summary}`);
}

/** Holds tasks back to the server's allowance, and ends them once the verdict is settled. */
export class EarlyStopWatch {
  /** Fires when the verdict is settled, or the run is interrupted. */
  readonly signal: AbortSignal;
  readonly #settled = new AbortController();
  #allowance = 0;
  #started = 0;
  #wake = (): void => {};

  constructor(session: Session, experimentId: string, interrupted: AbortSignal) {
    this.signal = AbortSignal.any([interrupted, this.#settled.signal]);
    setMaxListeners(0, this.signal);
    this.signal.addEventListener('abort', () => this.#allow(Infinity));
    if (this.signal.aborted) this.#allow(Infinity);
    // Without the server's word every task is run, which is never wrong.
    void this.#follow(session, experimentId)
      .catch(
        (error: Error) => this.signal.aborted || notice(`warning: no longer watching for a stop. ${error.message}`),
      )
      .finally(() => this.#allow(Infinity));
  }

  async *pace<Slot>(slots: AsyncIterable<Slot>, concurrency: number): AsyncGenerator<Slot> {
    for await (const slot of slots) {
      while (this.#started >= this.#allowance + concurrency)
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      this.#started++;
      yield slot;
    }
  }

  #allow(allowance: number): void {
    this.#allowance = Math.max(this.#allowance, allowance);
    this.#wake();
  }

  async #follow({ api, quiet }: Session, id: string): Promise<void> {
    const said = new Set<string>();
    for await (const { earlyStopProgress } of api.subscribe(Progress, { id })) {
      const { status, allowance, notes } = earlyStopProgress;
      for (const note of notes) if (!quiet && !said.has(note) && said.add(note)) notice(`note: ${note}`);
      if (status === 'STOPPED' || status === 'FINISHED') this.#settled.abort();
      this.#allow(allowance);
    }
  }
}
