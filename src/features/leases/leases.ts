// A lease keeps a subject for one reviewer while their page is open, so that people at work together get different ones.
// It only steers who is shown what. A review is accepted whether or not its author still holds the lease.
//
// Whoever grants a lease holds the project's row, so grants happen one at a time in all processes. A review ends its
// lease in its own transaction, so a grant sees one or the other. Times are the database's.
import type { Db } from '../../db/client.ts';
import { rows, type Sql, sql } from '../../db/sql.ts';
import { lockProject } from '../projects/projects.ts';

export const LEASE_SECONDS = 120;
export const SKIP_DAYS = 7;

export interface LeaseHolder {
  projectId: number;
  /** Tells one reviewer from another. */
  holder: string;
}

export interface Lease {
  /** Such as `score:12`. Every list that shows the same thing names it in the same way. */
  subject: string;
  expiresAt: Date;
}

/**
 * Leases up to `count` subjects, in order. Those that the holder already has come first and are renewed.
 *
 * `candidates` selects `subject`, `seats` and `rank`. The seats are how many more reviews the subject needs, and so how
 * many people may hold it at once. A lower rank comes first. Leave out what the holder has already reviewed.
 */
export async function takeLeases(tx: Db, who: LeaseHolder, candidates: Sql, count: number): Promise<Lease[]> {
  const { projectId, holder } = who;
  await lockProject(tx, projectId);
  // A row that a review is deleting is left to it, so that the two never wait for each other's rows.
  await tx.$executeRaw`delete from review_lease where (project_id, subject, holder) in (
    select project_id, subject, holder from review_lease
    where project_id = ${projectId} and expires_at <= statement_timestamp() for update skip locked)`;
  return rows(
    tx,
    sql`with held as materialized (
          select subject, bool_or(holder = ${holder} and not skipped) as own, bool_or(holder = ${holder} and skipped) as skipped,
            count(*) filter (where not skipped) as holders
          from review_lease where project_id = ${projectId} group by subject),
        chosen as materialized (
          select subject, rank, coalesce(own, false) as own from (${candidates}) candidate left join held using (subject)
          where seats > 0 and (held.subject is null or own or (not skipped and holders < seats))
          order by 3 desc, rank, subject limit ${count}),
        granted as (
          insert into review_lease (project_id, subject, holder, expires_at)
          select ${projectId}, subject, ${holder}, statement_timestamp() + make_interval(secs => ${LEASE_SECONDS}) from chosen
          on conflict (project_id, subject, holder) do update set expires_at = excluded.expires_at
          returning subject, expires_at)
        select subject, expires_at from granted join chosen using (subject) order by own desc, rank, subject`,
  );
}

/** Keeps a lease, or takes it again after it ran out. Gives nothing if others have taken all the seats meanwhile. */
export async function renewLease(tx: Db, who: LeaseHolder, subject: string, seats: Sql): Promise<Lease | undefined> {
  const candidate = sql`select ${subject}::text as subject, (${seats}) as seats, 0 as rank`;
  return (await takeLeases(tx, who, candidate, 1))[0];
}

/** Gives the subjects back, because they have been reviewed or their page was closed. A skip ends too. */
export async function endLeases(tx: Db, { projectId, holder }: LeaseHolder, subjects: string[]): Promise<void> {
  await tx.$executeRaw`delete from review_lease
    where project_id = ${projectId} and holder = ${holder} and subject = any (${subjects}::text[])`;
}

/** Gives a subject to the others, and keeps it from the holder for `SKIP_DAYS`. */
export async function skipSubject(tx: Db, { projectId, holder }: LeaseHolder, subject: string): Promise<void> {
  await lockProject(tx, projectId);
  await tx.$executeRaw`insert into review_lease (project_id, subject, holder, skipped, expires_at)
    values (${projectId}, ${subject}, ${holder}, true, statement_timestamp() + make_interval(days => ${SKIP_DAYS}))
    on conflict (project_id, subject, holder) do update set skipped = true, expires_at = excluded.expires_at`;
}

/** The subjects that the holder has skipped, for use after `in`. */
export const skippedBy = ({ projectId, holder }: LeaseHolder): Sql =>
  sql`(select subject from review_lease
       where project_id = ${projectId} and holder = ${holder} and skipped and expires_at > statement_timestamp())`;

/** Lets the holder be given again whichever of the candidates they skipped. */
export async function forgetSkips(tx: Db, { projectId, holder }: LeaseHolder, candidates: Sql): Promise<void> {
  await lockProject(tx, projectId);
  await tx.$executeRaw`delete from review_lease
    where project_id = ${projectId} and holder = ${holder} and skipped and subject in (select subject from (${candidates}) candidate)`;
}
