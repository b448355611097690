import type { EvaluationRun, Scoring } from '../../db/client.ts';
import type { Services } from '../../graphql/context.ts';
import { responseCache } from '../../models/judging/cache.ts';
import { JudgingSession } from '../../models/judging/session.ts';
import { pinnedModels } from '../evaluators/pin.ts';
import { Ledger } from './ledger.ts';

const SCORINGS_REMEMBERED = 1_000;

export interface Judging {
  session: JudgingSession;
  ledger: Ledger;
}

/** Keeps a run's session from chunk to chunk, so that they share its budget and notice an outage together. */
export class Sessions {
  readonly #services: Services;
  readonly #byScoring = new Map<
    number,
    { ledger: Ledger; loaded: Promise<void>; byRun: Map<number, JudgingSession> }
  >();

  constructor(services: Services) {
    this.#services = services;
  }

  /** Throws an `ExpectedError` if this process is not set up as the run recorded. */
  async of(scoring: Scoring, run: EvaluationRun): Promise<Judging> {
    const { db, models } = this.#services;
    let known = this.#byScoring.get(scoring.id);
    if (!known) {
      const [oldest = 0] = this.#byScoring.keys();
      if (this.#byScoring.size >= SCORINGS_REMEMBERED) this.#byScoring.delete(oldest);
      const ledger = new Ledger(db, scoring);
      known = { ledger, loaded: ledger.write(), byRun: new Map() };
      this.#byScoring.set(scoring.id, known);
    }
    const { ledger, byRun, loaded } = known;
    await loaded.catch(() => ledger.write());
    const cache = () => responseCache(db, run.projectId, scoring.freshSince ?? undefined);
    const session =
      byRun.get(run.id) ??
      new JudgingSession(models, pinnedModels(this.#services, run), {
        cache: cache(),
        budget: ledger.budgetOf(run.id),
      });
    byRun.set(run.id, session);
    return { session, ledger };
  }
}
