import { parse, validate } from 'graphql';
import { expect, test } from 'vitest';
import { schema } from '../../src/server/schema.ts';
import { examplesIn } from './pages.ts';

test.each(examplesIn('graphql'))('the operation at $place is valid', ({ code }) => {
  expect(validate(schema, parse(code)).map(({ message }) => message)).toEqual([]);
});
