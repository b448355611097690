// What a project's live scoring spends on models in a day, and the operator's cap on that.
import type { Services } from '../../graphql/context.ts';
import { storedAccount } from '../../models/judging/accounts.ts';
import { type Balance, Budget } from '../../models/judging/budget.ts';

/** Charges the account of the current day in UTC, and gives its balance. */
export const chargeToday = ({ db }: Services, projectId: number, spending: Balance): Promise<Balance> =>
  storedAccount(db, projectId, `live ${new Date().toISOString().slice(0, 10)}`)(spending);

export function liveBudget(services: Services, projectId: number): Budget {
  const usd = services.rules.maxLiveUsdPerDay;
  const explain = (): string =>
    `The project's live scoring has reached its cap of $${usd} a day. Score this again after midnight UTC, or raise budgets.max_live_usd_per_day.`;
  return new Budget(
    (spending) => chargeToday(services, projectId, spending),
    usd === undefined ? undefined : { usd, explain },
  );
}
