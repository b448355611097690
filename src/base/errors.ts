export type ErrorCode =
  'BAD_USER_INPUT' | 'NOT_FOUND' | 'CONFLICT' | 'UNAUTHENTICATED' | 'FORBIDDEN' | 'LIMIT_EXCEEDED';

/** An error whose message is written for the caller. Every other error is logged and masked. */
export class ExpectedError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export const badInput = (message: string): ExpectedError => new ExpectedError('BAD_USER_INPUT', message);
export const notFound = (message: string): ExpectedError => new ExpectedError('NOT_FOUND', message);
export const conflict = (message: string): ExpectedError => new ExpectedError('CONFLICT', message);
export const forbidden = (message: string): ExpectedError => new ExpectedError('FORBIDDEN', message);
export const limitExceeded = (message: string): ExpectedError => new ExpectedError('LIMIT_EXCEEDED', message);

/** The row that an id names, or the error for an id that names none. */
export function found<Row>(row: Row | null | undefined, noun: string): Row {
  if (row == null) throw notFound(`No ${noun} has this id. It may have been deleted.`);
  return row;
}

/** For a loader whose rows exist unless their owner was deleted a moment ago. */
export const allFound = <Row>(rows: (Row | null | undefined)[]): (Row | ExpectedError)[] =>
  rows.map((row) => row ?? notFound('This was deleted while it was being read.'));

/** Gives an `ExpectedError` as a value, for callers that go on after a refusal. Any other error is still thrown. */
export async function orRefusal<Value>(attempt: () => Value | Promise<Value>): Promise<Value | ExpectedError> {
  try {
    return await attempt();
  } catch (error) {
    if (error instanceof ExpectedError) return error;
    throw error;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

const PROBLEMS_SHOWN = 20;

/** Gathers what is wrong with many rows, so that one error can list them. */
export class Problems {
  readonly #shown: string[] = [];
  #count = 0;

  get any(): boolean {
    return this.#count > 0;
  }

  /** `place` is as the user would look for it: "cases.csv, row 14" or "items[3]". */
  add(place: string, cause: string): void {
    if (this.#count++ < PROBLEMS_SHOWN) this.#shown.push(`${place}: ${cause}`);
  }

  throwIfAny(code: ErrorCode = 'BAD_USER_INPUT'): void {
    if (!this.any) return;
    const hidden = this.#count - this.#shown.length;
    throw new ExpectedError(code, [...this.#shown, ...(hidden > 0 ? [`…and ${hidden} more.`] : [])].join('\n'));
  }
}
