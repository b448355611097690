// Only one command at a time calls an arena's models, so that no call is paid for twice.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../sdk/errors.ts';
import { graphql } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import type { Session } from '../../sdk/session.ts';

const LEASE_SECONDS = 15;
const RENEW_EVERY_MS = 1_000;

const Lease = graphql(`mutation LeaseArena($input: LeaseArenaInput!) { leaseArena(input: $input) { status } }`);

/**
 * Runs `work` under the arena's lease. A command that was killed leaves its lease to run out, so this waits that long.
 * The signal fires when the lease is lost, or when somebody else stops the arena.
 */
export async function withLease<Value>(
  { api }: Session,
  id: string,
  work: (stopped: AbortSignal) => Promise<Value>,
): Promise<Value> {
  const holder = randomUUID();
  const lease = async (seconds: number) => (await api.request(Lease, { input: { id, holder, seconds } })).leaseArena;
  for (let waitedMs = 0; ; waitedMs += RENEW_EVERY_MS) {
    try {
      await lease(LEASE_SECONDS);
      break;
    } catch (error) {
      if (!hasCode(error, 'CONFLICT') || waitedMs > LEASE_SECONDS * 1_000) throw error;
      if (waitedMs === 0) notice('Waiting for another command to let go of this arena…');
      await sleep(RENEW_EVERY_MS);
    }
  }

  const stopped = new AbortController();
  const ended = new AbortController();
  async function keepRenewing(): Promise<void> {
    let wasRunning = false;
    while (await sleep(RENEW_EVERY_MS, true, ended).catch(() => false)) {
      // While the server is away the calls wait anyway, because their outputs cannot be saved.
      const arena = await lease(LEASE_SECONDS).catch(
        (error: unknown) => void (hasCode(error, 'CONFLICT') && stopped.abort(error)),
      );
      if (arena && wasRunning && arena.status !== 'RUNNING') stopped.abort();
      wasRunning ||= arena?.status === 'RUNNING';
    }
  }
  const renewing = keepRenewing();
  try {
    return await work(stopped.signal);
  } finally {
    ended.abort();
    await renewing;
    // A lease that cannot be given up runs out by itself.
    await lease(0).catch(() => {});
  }
}
