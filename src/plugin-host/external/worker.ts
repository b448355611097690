import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../../base/json.ts';
import { BATCH_CHARACTERS, SLICE_MS, shortened, timedOut } from '../limits.ts';
import type { Batch, Resumption, Task } from '../protocol.ts';
import { PluginMistake } from '../thread/mistake.ts';
import { configuredBy, type Declaration } from './declarations.ts';
import { REQUEST_SAMPLES } from './limits.ts';
import type { LineProcess, Reply } from './line-process.ts';
import { SampleTurns } from './replies.ts';

export interface Scoring {
  declaration: Declaration;
  config: JsonObject;
  secrets: Record<string, string>;
}

/** The samples of a task that were in a batch which failed. Each is tried alone, so that only the cause has an error. */
const suspects = new WeakMap<Task, Set<string>>();

export const LOST = '{"lost":true}';

/** The step of an item that was running when its process ended. */
export const deathStep = (fault: string, durationMs = 0): string =>
  JSON.stringify({ fault: shortened(fault), durationMs, threadEnded: true });

/** One loaded process of a plugin. Its methods give the JSON of `Step`s. */
export class Worker {
  readonly child: LineProcess;
  /** The samples that wait for a model, by ticket. */
  readonly #waiting = new Map<string, SampleTurns>();
  /** By kind, how many samples the next request holds. */
  readonly #requestSizes = new Map<string, number>();

  constructor(child: LineProcess) {
    this.child = child;
  }

  get hasWaiting(): boolean {
    return this.child.alive && this.#waiting.size > 0;
  }

  async configure(declaration: Declaration, config: JsonObject, timeoutMs: number): Promise<string> {
    const { kind, configSchema } = declaration.description;
    let fields: JsonObject = {};
    if (configSchema) {
      const id = this.child.nextId();
      const line = JSON.stringify({ type: 'configure', id, kind, config });
      const { replies, fault } = await this.child.exchange(line, [id], { ms: timeoutMs, fault: timedOut(timeoutMs) });
      if (!replies[0]) return deathStep(String(fault));
      fields = replies[0].fields;
    }
    try {
      if (fields.error != null) throw new PluginMistake(String(fields.error));
      return JSON.stringify({ value: await configuredBy(declaration, config, fields), durationMs: 0 });
    } catch (error) {
      if (!(error instanceof PluginMistake)) throw error;
      return JSON.stringify({ fault: shortened(error.message), durationMs: 0 });
    }
  }

  /** Gives a turn to as many of the first items as fit in a slice of time. It gives none if a whole batch failed. */
  async evaluate(
    scoring: Scoring,
    { task, items, timeoutMs }: Batch,
    lane: number,
    signal: AbortSignal,
  ): Promise<string[]> {
    const { declaration, config, secrets } = scoring;
    const { kind } = declaration.description;
    const head = JSON.stringify({ type: 'evaluate', kind, config, secrets }).slice(0, -1);
    const sliceEnd = performance.now() + SLICE_MS;
    const steps: string[] = [];
    let characters = 0;
    do {
      const samples = this.#nextSamples(declaration, items.slice(steps.length), suspects.get(task));
      const turns = samples.map(() => new SampleTurns(this.child.nextId(), timeoutMs));
      const numbered = turns.map(({ id }, at) => `{"id":${id},"sample":${samples[at]}}`);
      const sentAt = performance.now();
      const { replies, fault, waitedMs } = await this.child.exchange(
        `${head},"samples":[${numbered}]}`,
        turns.map(({ id }) => id),
        { ms: timeoutMs, fault: timedOut(timeoutMs) },
      );
      const together = declaration.batchSize !== undefined && samples.length > 1;
      if (together && (fault || replies.every(({ fields }) => fields.error != null))) {
        suspects.set(task, new Set([...(suspects.get(task) ?? []), ...samples]));
        break;
      }
      for (const [at, reply] of replies.entries()) {
        const step = this.#stepOf(turns[at] as SampleTurns, reply, lane);
        steps.push(step);
        characters += step.length;
      }
      if (fault) steps.push(deathStep(fault, waitedMs));
      const fitting = Math.floor((samples.length * SLICE_MS) / 2 / (performance.now() - sentAt));
      const size = Math.min(fitting, 2 * (this.#requestSizes.get(kind) ?? 1), REQUEST_SAMPLES);
      this.#requestSizes.set(kind, Math.max(1, size));
    } while (
      steps.length < items.length &&
      performance.now() < sliceEnd &&
      characters < BATCH_CHARACTERS &&
      this.child.alive &&
      !signal.aborted
    );
    return steps;
  }

  async resume({ ticket, replies: given, giveUp }: Resumption, lane: number): Promise<string> {
    const turns = this.#waiting.get(ticket);
    this.#waiting.delete(ticket);
    if (!turns || !this.child.alive) return LOST;
    const { id, timeoutMs, durationMs } = turns;
    if (giveUp) {
      this.#drop(id);
      return JSON.stringify({ fault: 'was given up.', durationMs });
    }
    const line = JSON.stringify({ type: 'resume', id, replies: given.map(([id, reply]) => ({ id, reply })) });
    const deadline = { ms: timeoutMs - durationMs, fault: timedOut(timeoutMs) };
    const { replies, fault, waitedMs } = await this.child.exchange(line, [id], deadline);
    return replies[0] ? this.#stepOf(turns, replies[0], lane) : deathStep(String(fault), durationMs + waitedMs);
  }

  #nextSamples({ batchSize, description }: Declaration, items: string[], alone?: Set<string>): string[] {
    const samples = items.slice(0, batchSize ?? this.#requestSizes.get(description.kind) ?? 1);
    const suspect = alone ? samples.findIndex((sample) => alone.has(sample)) : -1;
    return suspect < 0 ? samples : samples.slice(0, Math.max(1, suspect));
  }

  #stepOf(turns: SampleTurns, reply: Reply, lane: number): string {
    const read = turns.read(reply);
    const { questions } = read;
    const turn = turns.durationMs > turns.timeoutMs ? { fault: timedOut(turns.timeoutMs) } : read;
    if ('waiting' in turn) {
      const ticket = randomUUID();
      this.#waiting.set(ticket, turns);
      return JSON.stringify({ ticket, lane, questions });
    }
    if (reply.fields.verdict === undefined && reply.fields.error == null) this.#drop(turns.id);
    const durationMs = Math.round(turns.durationMs * 1000) / 1000;
    const accepted = questions.filter(({ type }) => type === 'accept');
    if ('fault' in turn) return JSON.stringify({ fault: turn.fault, durationMs, questions: accepted });
    return `{"value":${turn.value},"durationMs":${durationMs},"questions":${JSON.stringify(accepted)}}`;
  }

  #drop(id: number): void {
    this.child.tell(JSON.stringify({ type: 'drop', id }));
  }
}
