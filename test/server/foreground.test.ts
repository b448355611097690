import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { giveWay, putFirst } from '../../src/base/foreground.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
afterEach(() => void vi.runAllTimers().useRealTimers());

function request() {
  let end;
  putFirst(
    new Promise((resolve) => {
      end = resolve;
    }),
  );
  return end;
}

/** Starts to give way. The result says whether the work has gone on by now. */
function bulkWork() {
  const goOn = vi.fn();
  void giveWay().then(goOn);
  return () => nextTurn().then(() => goOn.mock.calls.length > 0);
}

test('bulk work waits for a request that is under way, but not for one that comes later', async () => {
  const end = request();
  const hasGoneOn = bulkWork();
  expect(await hasGoneOn()).toBe(false);

  request();
  end();

  expect(await hasGoneOn()).toBe(true);
});

test('a request that never ends holds bulk work up only for a moment, and only once', async () => {
  request();
  const hasGoneOn = bulkWork();
  expect(await hasGoneOn()).toBe(false);

  vi.advanceTimersByTime(50);

  expect(await hasGoneOn()).toBe(true);
  expect(await bulkWork()()).toBe(true);
});
