import { type DocumentNode, GraphQLError, Kind, Lexer, Source, TokenKind, visit } from 'graphql/index.js';
import { createLRUCache, type Plugin } from 'graphql-yoga';
import { limitExceeded } from '../../base/errors.ts';
import { grouped } from '../../formats/limits.ts';
import { measureQuery, type Operation } from '../../graphql/query-cost.ts';

const MAX_QUERY_CHARACTERS = 1_000_000;
const MAX_QUERY_TOKENS = 100_000;
/** This leaves room for the deepest JSON value to be written inline inside a deep selection. */
const MAX_BRACKET_NESTING = 200;
/** Validation compares fields in pairs, so its time grows with the square of this. */
const MAX_WRITTEN_FIELDS = 2_500;
/** The introspection query is 15 fields deep. */
const MAX_QUERY_DEPTH = 25;
const MAX_QUERY_COST = 10_000_000;

const tooLong = (limit: number, unit: string): Error =>
  limitExceeded(`The query has over ${grouped(limit)} ${unit}. Send large values as variables.`);

function checkText(source: Source): void {
  if (source.body.length > MAX_QUERY_CHARACTERS) throw tooLong(MAX_QUERY_CHARACTERS, 'characters');
  const lexer = new Lexer(source);
  for (let depth = 0, tokens = 0, { kind } = lexer.advance(); kind !== TokenKind.EOF; { kind } = lexer.advance()) {
    if (kind === TokenKind.BRACE_L || kind === TokenKind.BRACKET_L) depth++;
    if (kind === TokenKind.BRACE_R || kind === TokenKind.BRACKET_R) depth--;
    if (depth > MAX_BRACKET_NESTING)
      throw limitExceeded(`The query is nested more than ${MAX_BRACKET_NESTING} levels deep.`);
    if (++tokens > MAX_QUERY_TOKENS) throw tooLong(MAX_QUERY_TOKENS, 'tokens');
  }
}

function checkFieldCount(document: DocumentNode): void {
  let fields = 0;
  const count = (): void => {
    if (++fields > MAX_WRITTEN_FIELDS)
      throw limitExceeded(`The query names over ${grouped(MAX_WRITTEN_FIELDS)} fields and fragments. Split it.`);
  };
  visit(document, { [Kind.FIELD]: count, [Kind.FRAGMENT_SPREAD]: count });
}

function limitMessage(operation: Operation): string | undefined {
  const { cost, depth } = measureQuery(operation);
  if (depth > MAX_QUERY_DEPTH) return `The query is ${depth} fields deep. The limit is ${MAX_QUERY_DEPTH}. Split it.`;
  if (cost <= MAX_QUERY_COST) return undefined;
  return `The query could return ${grouped(cost)} fields. The limit is ${grouped(MAX_QUERY_COST)}. Pages inside pages multiply: give each a smaller "first".`;
}

function refuseOverLimit(event: {
  args: Operation;
  setResultAndStopExecution(result: { errors: GraphQLError[] }): void;
}): void {
  const message = limitMessage(event.args);
  if (message)
    event.setResultAndStopExecution({
      errors: [new GraphQLError(message, { extensions: { code: 'LIMIT_EXCEEDED' } })],
    });
}

const MAX_CACHED_CHARACTERS = 10_000;

/** A parsed query takes a hundred times the memory of its text, so long ones are not cached. */
export function shortQueryCache<Value extends object>(): {
  get(query: string): Value | undefined;
  set(query: string, value: Value): void;
} {
  const cache = createLRUCache<Value>({ max: 256 });
  return {
    get: (query) => cache.get(query),
    set(query, value) {
      if (query.length <= MAX_CACHED_CHARACTERS) cache.set(query, value);
    },
  };
}

/** Each limit comes before the step that it protects. Cost comes last, since it depends on the variables. */
export const queryLimits: Plugin = {
  onParse({ parseFn, setParseFn }) {
    setParseFn((source, options) => {
      checkText(typeof source === 'string' ? new Source(source) : source);
      const document = parseFn(source, options);
      checkFieldCount(document);
      return document;
    });
  },
  onExecute: refuseOverLimit,
  onSubscribe: refuseOverLimit,
};
