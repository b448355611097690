// Bounds GraphQL replies by bytes. Every field is counted as it resolves, whatever the transport.
import {
  defaultFieldResolver,
  type ExecutionResult,
  GraphQLError,
  type GraphQLField,
  type GraphQLResolveInfo,
  type GraphQLSchema,
  getNamedType,
  isLeafType,
  isObjectType,
  TypeNameMetaFieldDef,
} from 'graphql/index.js';
import { isAsyncIterable, type Plugin } from 'graphql-yoga';
import { type ExpectedError, messageOf } from '../../base/errors.ts';
import { jsonBytes, VALUE_BYTES } from '../../base/json-size.ts';
import { ServerBusy } from './memory-budget.ts';
import { ReplyMeter } from './reply-meter.ts';

/** An estimate of what an unresolved field holds: its promises and its part of a database query. */
const PENDING_FIELD_BYTES = 700;
const ERROR_BYTES = 1_000;

/** The executor gives up the whole operation at a critical error. With a path, it is not copied for each field. */
const STOP = new GraphQLError('The reply was refused.', { path: [], extensions: { CRITICAL_ERROR: true } });

export class OperationMeter extends ReplyMeter {
  /** The mutation fields that have committed, by their names in the reply. */
  readonly applied: string[] = [];
  /** Resolves once the client has taken what was sent so far. */
  drained?: () => Promise<void>;
  stoppedObject: GraphQLResolveInfo['path'] | undefined;
  /** Set while a query or mutation runs. */
  running: Promise<unknown> | undefined;

  /** A mutation goes on when its client leaves, and holds its memory until it is done. */
  async end(): Promise<void> {
    if (this.running) await this.running;
    this.release();
  }
}

export interface Metered {
  meter: OperationMeter;
}

const isPromise = (value: unknown): value is Promise<unknown> =>
  typeof (value as Promise<unknown> | null | undefined)?.then === 'function';

/**
 * A list whose item throws at once abandons its earlier items' promises, and their rejection would end the process.
 * So an object's first stopped field rejects, which makes the object a promise, and its next one throws.
 */
function stopField(meter: OperationMeter, { path }: GraphQLResolveInfo): Promise<never> {
  if (meter.stoppedObject === path.prev) throw STOP;
  meter.stoppedObject = path.prev;
  return Promise.reject(STOP);
}

function countError(meter: OperationMeter, error: unknown): void {
  try {
    meter.write(ERROR_BYTES + messageOf(error).length);
  } catch {
    // The meter keeps its refusal, which the caller reads.
  }
}

function meterField(field: GraphQLField<unknown, Partial<Metered> | undefined>, parentType: string): void {
  const resolve = field.resolve ?? defaultFieldResolver;
  const isLeaf = isLeafType(getNamedType(field.type));
  const isMutation = parentType === 'Mutation';
  const isEvent = parentType === 'Subscription';

  function resolved(meter: OperationMeter, key: string, value: unknown): unknown {
    if (isMutation) {
      meter.applied.push(key);
      meter.countsReads = true;
    }
    const content = isLeaf ? jsonBytes(value) : Array.isArray(value) ? VALUE_BYTES * value.length : VALUE_BYTES;
    meter.read(-PENDING_FIELD_BYTES);
    meter.write(key.length + content);
    return value;
  }

  async function awaited(meter: OperationMeter, key: string, pending: Promise<unknown>): Promise<unknown> {
    try {
      return resolved(meter, key, await pending);
    } catch (error) {
      countError(meter, error);
      throw meter.refusal ? STOP : error;
    }
  }

  field.resolve = (parent, args, context, info) => {
    const meter = context?.meter;
    if (!meter) return resolve(parent, args, context, info);
    if (meter.refusal) return stopField(meter, info);
    if (isMutation || isEvent) meter.countsReads = isEvent;
    const key = String(info.path.key);
    try {
      // This is counted before the field starts, so that a mutation is never started and then abandoned.
      meter.read(PENDING_FIELD_BYTES);
      const value = resolve(parent, args, context, info);
      if (isPromise(value)) return awaited(meter, key, value);
      return resolved(meter, key, value);
    } catch (error) {
      countError(meter, error);
      if (meter.refusal) return stopField(meter, info);
      throw error;
    }
  };
}

/** Call it once. It also covers introspection and `__typename`, which aliases multiply like any other field. */
export function meterFields(schema: GraphQLSchema): void {
  for (const type of Object.values(schema.getTypeMap())) {
    if (isObjectType(type)) for (const field of Object.values(type.getFields())) meterField(field, type.name);
  }
  meterField(TypeNameMetaFieldDef, '');
}

export function busyError({ message, code, retryAfterSeconds }: ServerBusy): GraphQLError {
  const http = { status: 429, headers: { 'retry-after': String(retryAfterSeconds) } };
  return new GraphQLError(message, { extensions: { code, retryAfterSeconds, http } });
}

function refusalResult(refusal: ExpectedError, applied: string[]): ExecutionResult {
  const { code, message } = refusal;
  if (applied.length > 0) {
    const cause = refusal instanceof ServerBusy ? 'Other large requests hold the memory for it.' : message;
    const text = `${applied.join(', ')} succeeded and must not be sent again, but the reply was dropped, and no later mutation of the request ran. Read the result with a query. ${cause}`;
    return { data: null, errors: [new GraphQLError(text, { extensions: { code, applied } })] };
  }
  const error =
    refusal instanceof ServerBusy ? busyError(refusal) : new GraphQLError(message, { extensions: { code } });
  return { data: null, errors: [error] };
}

/** Each event is a reply of its own. One that is refused is the subscription's last. */
function meterEvents(
  events: AsyncIterable<ExecutionResult>,
  meter: OperationMeter,
): AsyncIterableIterator<ExecutionResult> {
  const source = events[Symbol.asyncIterator]();
  const end = async (): Promise<IteratorResult<ExecutionResult>> => {
    await source.return?.();
    return { done: true, value: undefined };
  };
  return {
    async next() {
      await meter.drained?.();
      if (meter.refusal) return end();
      meter.reset();
      meter.countsReads = false;
      const event = await source.next();
      if (meter.refusal && !event.done) return { done: false, value: refusalResult(meter.refusal, []) };
      meter.send();
      return event;
    },
    return: end,
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

export const replyLimits: Plugin<Metered> = {
  onExecute({ args, executeFn, setExecuteFn }) {
    const { meter } = args.contextValue;
    async function execute(...given: Parameters<typeof executeFn>): Promise<ExecutionResult> {
      const result: ExecutionResult = await executeFn(...given);
      const { refusal, applied } = meter;
      meter.send();
      meter.stop();
      return refusal ? refusalResult(refusal, applied) : result;
    }
    setExecuteFn((...given) => {
      const result = execute(...given);
      meter.running = result.catch(() => {});
      return result;
    });
  },
  onSubscribe({ args }) {
    const { meter } = args.contextValue;
    meter.countsReads = false;
    return {
      onSubscribeResult({ result, setResult }) {
        if (isAsyncIterable(result)) setResult(meterEvents(result, meter));
      },
    };
  },
};
