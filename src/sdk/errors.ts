/** Any failure of a call. `code` is the server's, or UNREACHABLE when no Evalgraph answered. */
export class EvalgraphError extends Error {
  override readonly name = 'EvalgraphError';
  readonly code: string;
  /** The connection was refused, so the server cannot have acted on the request. */
  neverSent = false;
  /** The server had no room for the request just then, and did not act on it. */
  busy = false;
  /** The mutation succeeded, and only its reply was too large to send. */
  applied = false;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export interface ReplyError {
  message: string;
  extensions?: Record<string, unknown>;
}

/** A client reports and plans through the server, so it needs one of its own release or a later one. */
const OLDER_SERVER =
  /^(Cannot query field "(resolveName|planScoring|planGate|openProject|openDataset|kindsToRunLocally|report)"|Unknown type "(NameKind|PlanScoringInput|PlanGateInput|OpenDatasetInput|CallerPluginInput|Report)")/;

export function errorOfReply({ message, extensions }: ReplyError): EvalgraphError {
  const code = typeof extensions?.code === 'string' ? extensions.code : 'BAD_REQUEST';
  const advice = OLDER_SERVER.test(message) ? ' The server may be older than this client: upgrade it first.' : '';
  return Object.assign(new EvalgraphError(code, message + advice), {
    busy: extensions?.retryAfterSeconds !== undefined,
    applied: extensions?.applied !== undefined,
  });
}

export function unreachable(url: string, error: unknown): EvalgraphError {
  if (error instanceof EvalgraphError) return error;
  let cause = error as Error & { errors?: Error[] };
  while (cause.cause instanceof Error || cause.errors?.[0]) cause = cause.errors?.[0] ?? (cause.cause as Error);
  const failure = new EvalgraphError(
    'UNREACHABLE',
    `Cannot reach Evalgraph at ${url}: ${cause.message}. Check the address and that it is running.`,
  );
  return Object.assign(failure, { neverSent: (cause as NodeJS.ErrnoException).code === 'ECONNREFUSED' });
}

export const badInput = (message: string): EvalgraphError => new EvalgraphError('BAD_USER_INPUT', message);
export const notFound = (message: string): EvalgraphError => new EvalgraphError('NOT_FOUND', message);

export const hasCode = (error: unknown, ...codes: string[]): error is EvalgraphError =>
  error instanceof EvalgraphError && codes.includes(error.code);
