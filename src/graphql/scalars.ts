import { GraphQLError, valueFromASTUntyped } from 'graphql/index.js';
import type { Json } from '../base/json.ts';
import { builder } from './builder.ts';

builder.scalarType('JSON', {
  description: 'Any JSON value.',
  serialize: (value) => value,
  parseValue: (value) => value as Json,
  parseLiteral: (node, variables) => valueFromASTUntyped(node, variables) as Json,
});

builder.scalarType('File', {
  description: 'A file in a GraphQL multipart request.',
  serialize: () => {
    throw new GraphQLError('File is for input only.');
  },
  parseValue(value) {
    if (typeof (value as File | undefined)?.stream === 'function') return value as File;
    throw new GraphQLError('Expected a file. Send the operation as a GraphQL multipart request.');
  },
});

builder.scalarType('DateTime', {
  description: 'An instant in ISO 8601 with its offset, as in 2026-03-01T12:00:00Z.',
  serialize: (date) => date.toISOString(),
  parseValue(value) {
    const wellFormed = typeof value === 'string' && /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/i.test(value);
    if (wellFormed && !Number.isNaN(Date.parse(value))) return new Date(value);
    throw new GraphQLError('Expected a date and time with its offset, as in 2026-03-01T12:00:00Z.');
  },
});
