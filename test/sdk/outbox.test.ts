import { setImmediate as turn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Outbox } from '../../src/runner/outbox.ts';

test('producers go on beside a send, and wait once it has stalled', async () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(10_000);
  onTestFinished(() => clock.mockRestore());
  let arrive;
  const outbox = new Outbox(
    () =>
      new Promise((done) => {
        arrive = done;
      }),
  );
  const state = () => Promise.race([outbox.ready().then(() => 'ready'), turn('held')]);

  outbox.add('paid for');
  expect(await state()).toBe('ready');
  clock.mockReturnValue(12_001);
  expect(await state()).toBe('held');
  arrive();
  expect(await state()).toBe('ready');
});
