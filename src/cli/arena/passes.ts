// Which calls a command makes, and in what order. An arena that stops early may need more than one pass over its cases.
import type { JsonObject } from '../../base/json.ts';
import type { OutputContent } from '../../evaluation/sample.ts';
import type { ArenaSlot, Ending } from '../../runner/arena/calls.ts';
import { DroppedModels } from '../../runner/arena/dropped-models.ts';
import { graphql } from '../../sdk/graphql.ts';
import type { Session } from '../../sdk/session.ts';
import type { OpenedArena } from './open.ts';
import { storedCases } from './stored.ts';

const CheckDrops = graphql(
  `mutation CheckArenaDrops($input: CheckArenaDropsInput!) { checkArenaDrops(input: $input) { dropped reinstated } }`,
);

type Entries = OpenedArena['entries'];
export type DueSlot = ArenaSlot & { experimentId: string };

interface Pass {
  entries: Entries;
  /** Only for an arena that stops early. */
  dropped?: DroppedModels;
  /** A reinstated model gets no second try at a failed call, which the others did not get either. */
  onlyMissing?: boolean;
}

/** What is left to do: calls that are missing or failed, and results that are missing or errors. */
async function* dueSlots(session: Session, id: string, pass: Pass): AsyncGenerator<DueSlot> {
  const { entries, dropped, onlyMissing } = pass;
  let turn = 0;
  for await (const { item, cells } of storedCases(session, id, undefined, dropped !== undefined)) {
    const testCase = { ...item, metadata: item.metadata as JsonObject | null };
    const due = cells.flatMap(({ key, trial, output, result }) => {
      const experimentId = entries.find((entry) => entry.key === key)?.experiment.id;
      const answered = output.status === 'OK';
      const done = answered
        ? result && (onlyMissing || result.status !== 'ERROR')
        : onlyMissing && output.status !== 'MISSING';
      if (!experimentId || done || dropped?.has(key)) return [];
      return { key, experimentId, trial, item: testCase, output: answered ? (output as OutputContent) : undefined };
    });
    yield* due;
    turn++;
    if (due.length > 0) await dropped?.afterCase(turn);
  }
}

interface Calling {
  entries: Entries;
  stopEarly: boolean;
  signal: AbortSignal;
  call(slots: AsyncIterable<DueSlot>): Promise<Ending>;
  /** Told all the models that are dropped now. */
  onDrops(keys: string[]): void;
}

export async function callInPasses(session: Session, id: string, calling: Calling): Promise<Ending> {
  const { entries, stopEarly, signal, call, onDrops } = calling;
  if (!stopEarly) return call(dueSlots(session, id, { entries }));

  const stopped: Ending['stopped'] = [];
  async function check(callsEnded: boolean) {
    const input = { id, stopped, callsEnded };
    const { checkArenaDrops: drops } = await session.api.request(CheckDrops, { input }, { repeatable: true });
    onDrops(drops.dropped);
    return drops;
  }
  let out = entries.filter(({ dropReason }) => dropReason).map(({ key }) => key);
  for (let onlyMissing = false; ; onlyMissing = true) {
    const dropped = new DroppedModels(out, async () => {
      out = (await check(false)).dropped;
      return out;
    });
    const running = entries.filter(({ key }) => !stopped.some((one) => one.key === key));
    const ending = await call(dueSlots(session, id, { entries: running, dropped, onlyMissing }));
    stopped.push(...ending.stopped);
    if (ending.stopReason || signal.aborted) return { ...ending, stopped };
    const drops = await check(true);
    // An answer that was sent again after a lost reply would name none as reinstated.
    if (out.every((key) => drops.dropped.includes(key))) return { stopped };
    out = drops.dropped;
  }
}
