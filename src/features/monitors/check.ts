// One check of a monitor: reads the new rows, counts the visits that have ended, and decides, all in one transaction.
import { counted } from '../../base/words.ts';
import type { Db, Monitor } from '../../db/client.ts';
import { firstRow, onlyRow, rows, sql } from '../../db/sql.ts';
import { recordEvent } from './calls.ts';
import { advance, type Counted } from './progress.ts';
import { lossOf, noLongerRootless, samplesWritten, watchedTraces } from './samples.ts';
import { DAY_MS, LONGEST_VISIT, levelOf, watchOf } from './watch.ts';
import { describeChange } from './words.ts';

/** After an outage, the past is replayed in steps of this length, so that a fault within it is not averaged away. */
const STEP_MS = 300_000;
/** For rounding, and for a writer under another database role, whose transactions cannot be seen. */
const MARGIN_MS = 5_000;

/**
 * A row is stamped before it is committed, but never before its transaction began. So all rows with a stamp before
 * `settled` are visible to any later statement, and those after it must be read again.
 */
const readClock = (tx: Db): Promise<{ now: Date; settled: Date }> =>
  onlyRow(
    tx,
    sql`select now(), least(now(), min(xact_start)) as settled from pg_stat_activity
        where datname = current_database() and backend_type = 'client backend'`,
  );

/**
 * A sample may be read any number of times. It takes a new value until it is counted, and after that only if it had
 * none. It is remembered for as long as its trace is young enough to be read.
 */
async function storeSamples(tx: Db, monitor: Monitor, until: Date): Promise<void> {
  const watch = watchOf(monitor);
  const oldest = new Date(Math.max(until.getTime() - DAY_MS, watch.earlier ? Date.parse(watch.earlier.to) : 0));
  await tx.$executeRaw`
    insert into monitor_sample as old (monitor_id, key, unit, value, failure, started_at, seen_at)
    select distinct on (key) ${monitor.id}::int, key, unit, value, failure, started_at, greatest(seen_at, ${monitor.checkedUntil})
    from (${samplesWritten(monitor.projectId, watch, { from: monitor.readFrom, to: until })}) sample
    where started_at >= ${oldest} and started_at < ${new Date(until.getTime() + DAY_MS)} and key is not null
    order by key, sample.seen_at desc
    on conflict (monitor_id, key) do update
      set (unit, value, failure, seen_at, counted) = (excluded.unit, excluded.value, excluded.failure, excluded.seen_at, false)
      where (old.unit, old.value, old.failure) is distinct from (excluded.unit, excluded.value, excluded.failure)
        and (not old.counted or (old.value is null and excluded.value is not null))`;
  await tx.$executeRaw`delete from monitor_sample where monitor_id = ${monitor.id} and counted and started_at < ${oldest}`;
  await tx.$executeRaw`
    delete from monitor_sample
    where monitor_id = ${monitor.id} and not counted and ${noLongerRootless(monitor.projectId, watch)}`;
}

interface Visits {
  loss: number | null;
  unmeasured: number | null;
  count: number;
  failure: string | null;
  traces: number;
}

async function countVisits(tx: Db, monitor: Monitor, until: Date): Promise<Counted> {
  const watch = watchOf(monitor);
  const quietTimesAgo = (times: number): Date => new Date(until.getTime() - times * watch.quietSeconds * 1000);
  const groups = await rows<Visits>(
    tx,
    sql`with waiting as (
          select key, max(seen_at) over visit as last, min(seen_at) over visit as first
          from monitor_sample where monitor_id = ${monitor.id} and not counted window visit as (partition by unit)),
        taken as (
          update monitor_sample set counted = true where monitor_id = ${monitor.id} and key = any (array(
            select key from waiting where last <= ${quietTimesAgo(1)} or first <= ${quietTimesAgo(LONGEST_VISIT)}))
          returning unit, value, failure),
        visit as (
          select avg(${lossOf(watch, levelOf(monitor).threshold)}) as loss, min(failure) as failure,
            count(failure)::float8 / nullif(count(failure) + count(value), 0) as unmeasured,
            count(*) - count(failure) - count(value) as traces
          from taken group by unit)
        select loss, unmeasured, count(*)::int, mode() within group (order by failure) as failure, sum(traces)::int as traces
        from visit group by loss, unmeasured order by count(*) desc`,
  );
  const histogramOf = (field: 'loss' | 'unmeasured') =>
    groups.flatMap(({ [field]: value, count }) => (value === null ? [] : { value, count }));
  const values = { WORSE: histogramOf('loss'), UNMEASURED: histogramOf('unmeasured') };
  return {
    values,
    failure: groups.find(({ failure }) => failure !== null)?.failure ?? null,
    results: values.UNMEASURED.reduce((total, { count }) => total + count, 0),
    traces: groups.reduce((total, { traces }) => total + traces, 0),
  };
}

/** Asked before visits are counted, which may be long after their traces came. */
async function latestArrival(tx: Db, monitor: Monitor, until: Date): Promise<number | undefined> {
  const { at } = await onlyRow<{ at: Date | null }>(
    tx,
    sql`select max(seen_at) as at from monitor_sample where monitor_id = ${monitor.id} and not counted and seen_at <= ${until}`,
  );
  return at?.getTime();
}

async function causeOfSilence(tx: Db, monitor: Monitor, until: Date): Promise<string> {
  const { projectId } = monitor;
  const since = new Date(until.getTime() - 3_600_000);
  const { waiting, failure, note } = await onlyRow<{ waiting: number; failure: string | null; note: string | null }>(
    tx,
    sql`select
      (select count(*)::int from live_interaction where project_id = ${projectId} and updated_at >= ${since}
         and judge_status in ('PENDING', 'RUNNING') and updated_at < ${new Date(until.getTime() - 60_000)}) as waiting,
      (select left(explanation, 500) from score where project_id = ${projectId} and created_at >= ${since}
         and name in (${watchOf(monitor).scoreName}, 'scoring') and status <> 'SCORED' order by created_at desc limit 1) as failure,
      (select live_note from trace where ${watchedTraces(projectId, watchOf(monitor))} and updated_at >= ${since}
         and live_note is not null order by updated_at desc limit 1) as note`,
  );
  if (failure) return `The latest reason given: ${failure}`;
  if (waiting > 0) return `Live scoring is behind by ${counted(waiting, 'interaction')}.`;
  if (note) return `Of the latest trace that the live rules passed over: ${note}`;
  return 'No error was recorded. Check the workers, the live rules, or the program that sends this score.';
}

/** Gives whether more is left to read. The row's lock makes each decision once, however many processes try. */
export async function checkMonitor(tx: Db, id: number): Promise<boolean> {
  const monitor = await firstRow<Monitor>(
    tx,
    sql`select * from monitor where id = ${id} and not paused for no key update`,
  );
  if (!monitor) return false;
  const { now, settled } = await readClock(tx);
  if (now <= monitor.checkedUntil) return false;
  const until = new Date(Math.min(now.getTime(), monitor.checkedUntil.getTime() + STEP_MS));
  await storeSamples(tx, monitor, until);
  const arrival = await latestArrival(tx, monitor, until);
  const { progress, changes } = advance(monitor, await countVisits(tx, monitor, until), until.getTime());
  if (arrival) progress.lastTrafficAt = Math.max(arrival, progress.lastTrafficAt ?? 0);
  const readFrom = new Date(
    Math.max(monitor.readFrom.getTime(), Math.min(until.getTime(), settled.getTime()) - MARGIN_MS),
  );
  const checked = await tx.monitor.update({ where: { id }, data: { progress, checkedUntil: until, readFrom } });
  for (const change of changes) {
    const cause = 'silentTraces' in change ? ` ${await causeOfSilence(tx, monitor, until)}` : '';
    const message = describeChange(checked, change) + cause;
    await recordEvent(tx, checked, {
      kind: change.firing ? 'FIRED' : 'RECOVERED',
      alarm: change.alarm,
      message,
      at: until,
    });
  }
  return until < now;
}
