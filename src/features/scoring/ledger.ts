import type { Database, Scoring } from '../../db/client.ts';
import { addSpending, type Budget, Halt, noSpending, type Spending } from '../../models/judging/session.ts';
import { isActive } from './runs.ts';

const WRITE_EVERY_MS = 250;

/**
 * What one scoring spends on models. It is written as calls end, not with their results, so a crash hides little of it;
 * and each write reads back what other workers have spent, and whether the run is still wanted.
 */
export class Ledger {
  readonly #db: Database;
  readonly #scoring: Scoring;
  readonly #unwritten = new Map<number, Spending>();
  readonly #ended = new Set<number>();
  #spentUsd = 0;
  #unpriced = false;
  #writing: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;

  constructor(db: Database, scoring: Scoring) {
    this.#db = db;
    this.#scoring = scoring;
  }

  budgetOf(runId: number): Budget {
    return {
      check: () => {
        const cap = this.#scoring.maxCostUsd;
        if (this.#ended.has(runId)) throw new Halt('The run has ended.');
        if (cap !== null && this.#unpriced)
          throw new Halt('The spend cap cannot hold, since the provider does not report its usage.');
        if (cap !== null && this.#spentUsd >= cap)
          throw new Halt(
            `The spend cap of $${cap} was reached. The results so far are kept; retry the run's errors to go on.`,
          );
      },
      add: (spending) => {
        this.#note(runId, spending);
        this.#unpriced ||= Boolean(spending.unpricedCalls);
        this.#spentUsd += spending.costUsd ?? 0;
        // A failed write is made good by the next, which a chunk waits for.
        this.#timer ??= setTimeout(() => this.write().catch(() => {}), WRITE_EVERY_MS).unref();
      },
    };
  }

  write(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const next = (): Promise<void> => this.#write();
    this.#writing = this.#writing.then(next, next);
    return this.#writing;
  }

  #note(runId: number, spending: Partial<Spending>): void {
    const sum = this.#unwritten.get(runId) ?? noSpending();
    addSpending(sum, spending);
    this.#unwritten.set(runId, sum);
  }

  async #write(): Promise<void> {
    for (const [id, spending] of [...this.#unwritten]) {
      this.#unwritten.delete(id);
      const { calls, cachedCalls, unpricedCalls, inputTokens, outputTokens, costUsd } = spending;
      try {
        await this.#db.$executeRaw`
          update evaluation_run set model_calls = model_calls + ${calls}, cached_calls = cached_calls + ${cachedCalls},
            unpriced_calls = unpriced_calls + ${unpricedCalls}, input_tokens = input_tokens + ${inputTokens},
            output_tokens = output_tokens + ${outputTokens}, cost_usd = cost_usd + ${costUsd} where id = ${id}`;
      } catch (error) {
        this.#note(id, spending);
        throw error;
      }
    }
    const runs = await this.#db.evaluationRun.findMany({
      where: { scoringId: this.#scoring.id },
      select: { id: true, status: true, costUsd: true },
    });
    for (const run of runs) if (!isActive(run)) this.#ended.add(run.id);
    this.#spentUsd = [...runs, ...this.#unwritten.values()].reduce((sum, { costUsd }) => sum + costUsd, 0);
  }
}
