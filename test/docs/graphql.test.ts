import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { test } from '../support/project.ts';

const operationsOf = (page) =>
  [...readFileSync(packagePath(`docs/${page}`), 'utf8').matchAll(/```graphql\n(.*?)```/gs)].map(([, text]) => text);

/** Fields aliased as `somethingId` become variables of the operations that follow. */
function collectIds(value, variables) {
  for (const [key, entry] of Object.entries(value ?? {})) {
    if (typeof entry === 'object') collectIds(entry, variables);
    else if (key.endsWith('Id')) variables[key] = entry;
  }
}

test("the API guide's operations run in order and end in a passed gate", async ({ api }) => {
  const variables = {};
  const replies = [];
  for (const operation of operationsOf('graphql.md')) {
    if (operation.startsWith('subscription')) {
      for await (const event of api.subscribe(operation, variables)) replies.push(event);
      continue;
    }
    const { data, errors } = await api.send(operation, variables);
    expect(errors).toBeUndefined();
    collectIds(data, variables);
    replies.push(data);
  }
  expect(replies).toContainEqual(expect.objectContaining({ status: 'COMPLETED', done: 1 }));
  expect(replies.find((reply) => reply.node?.releaseCheck).node.releaseCheck.passed).toBe(true);
});
