import { RateLimiterMemory } from 'rate-limiter-flexible';
import { ExpectedError } from '../../base/errors.ts';

export const MAX_FAILED_SIGN_INS = 20;
const WINDOW_SECONDS = 60;

export class TooManyFailures extends ExpectedError {
  readonly retryAfterSeconds: number;

  constructor(seconds: number) {
    const cause = `over ${MAX_FAILED_SIGN_INS} wrong keys came from this address in a minute`;
    super('UNAUTHENTICATED', `This API key is not valid, and ${cause}. Correct it, or wait ${seconds} seconds.`);
    this.retryAfterSeconds = seconds;
  }
}

/** Throws once an address has sent too many wrong keys. Valid keys are never blocked, as callers may share a proxy. */
export function createFailureCounter(): (address: string) => Promise<void> {
  const failures = new RateLimiterMemory({ points: MAX_FAILED_SIGN_INS, duration: WINDOW_SECONDS });
  return async (address) => {
    const { consumedPoints, msBeforeNext } = await failures.penalty(address);
    if (consumedPoints > MAX_FAILED_SIGN_INS) throw new TooManyFailures(Math.ceil(msBeforeNext / 1000));
  };
}
