import { GraphQLError, Lexer, Source, TokenKind } from 'graphql';
import type { Plugin } from 'graphql-yoga';
import { limitExceeded, messageOf } from '../base/errors.ts';

/** Room for the deepest value, written inline, inside a deep selection. */
const MAX_QUERY_NESTING = 200;

function checkNesting(source: string | Source): void {
  const lexer = new Lexer(typeof source === 'string' ? new Source(source) : source);
  for (let depth = 0, { kind } = lexer.advance(); kind !== TokenKind.EOF; { kind } = lexer.advance()) {
    if (kind === TokenKind.BRACE_L || kind === TokenKind.BRACKET_L) depth++;
    if (kind === TokenKind.BRACE_R || kind === TokenKind.BRACKET_R) depth--;
    if (depth > MAX_QUERY_NESTING)
      throw limitExceeded(`The query is nested more than ${MAX_QUERY_NESTING} levels deep.`);
  }
}

/** A request that cannot be read is its sender's error, and must not be masked as the server's. */
export const readableRequests: Plugin = {
  onRequestParse({ requestParser, setRequestParser }) {
    if (!requestParser) return;
    setRequestParser(async (request) => {
      try {
        return await requestParser(request);
      } catch (error) {
        if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
        throw new GraphQLError(`The request cannot be read: ${messageOf(error)}.`, {
          extensions: { code: 'BAD_REQUEST', http: { status: 400 } },
        });
      }
    });
  },
  onParse({ parseFn, setParseFn }) {
    setParseFn((source, options) => {
      checkNesting(source);
      return parseFn(source, options);
    });
  },
};
