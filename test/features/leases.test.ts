import { expect } from 'vitest';
import { parseGlobalID } from '../../src/base/global-id.ts';
import { sql } from '../../src/db/sql.ts';
import { endLeases, forgetSkips, renewLease, skipSubject, takeLeases } from '../../src/features/leases/leases.ts';
import { test as base, range } from '../support/project.ts';

const candidates = (seats = 1) =>
  sql`select 's' || n as subject, ${seats}::int as seats, n as rank from generate_series(1, 10) n`;

const test = base.extend({
  leases({ server: { db }, project }, use) {
    const projectId = Number(parseGlobalID(project.id).id);
    const call = (verb, holder, ...args) => db.$transaction((tx) => verb(tx, { projectId, holder }, ...args));
    return use({
      call,
      take: async (holder, count = 1, seats = 1) =>
        (await call(takeLeases, holder, candidates(seats), count)).map(({ subject }) => subject),
      expire: () => db.reviewLease.updateMany({ where: { projectId }, data: { expiresAt: new Date(0) } }),
    });
  },
});

test('people who ask at once never hold more of a subject than it has seats', async ({ leases }) => {
  const taken = await Promise.all(range(12).map((at) => leases.take(`r${at}`, 2, 2)));

  expect(taken.flat().sort()).toEqual(
    range(20)
      .map((at) => `s${(at % 10) + 1}`)
      .sort(),
  );
});

test('asking again gives what one holds, though an earlier subject has come free', async ({ leases }) => {
  await leases.take('a');
  expect(await leases.take('b')).toEqual(['s2']);

  await leases.call(endLeases, 'a', ['s1']);

  expect(await leases.take('b')).toEqual(['s2']);
  expect(await leases.take('b', 2)).toEqual(['s2', 's1']);
});

test('a lease that ran out is renewed only if nobody has taken its seat', async ({ leases }) => {
  await leases.take('a', 2);
  await leases.expire();

  expect(await leases.take('b')).toEqual(['s1']);
  expect(await leases.call(renewLease, 'a', 's1', sql`1`)).toBeUndefined();
  expect((await leases.call(renewLease, 'a', 's2', sql`1`)).expiresAt.getTime()).toBeGreaterThan(Date.now());
  expect(await leases.take('c')).toEqual(['s3']);
});

test('a skipped subject goes to others, and comes back only when asked for', async ({ leases }) => {
  await leases.take('a');
  await leases.call(skipSubject, 'a', 's1');

  expect(await leases.take('a')).toEqual(['s2']);
  expect(await leases.take('b')).toEqual(['s1']);

  await leases.call(endLeases, 'b', ['s1']);
  await leases.call(forgetSkips, 'a', candidates());
  expect(await leases.take('a', 2)).toEqual(['s2', 's1']);
});
