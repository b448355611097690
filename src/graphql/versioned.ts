// Lookups for tables whose rows are (project_id, name, version).
import { allOf, raw, sql } from '../db/sql.ts';
import { builder } from './builder.ts';
import type { Context } from './context.ts';
import type { Listing } from './paging.ts';

export const VersionedFilter = builder.inputType('VersionedFilter', {
  description: 'Narrows a list of things that have a name and versions.',
  fields: (t) => ({
    name: t.string(),
    latest: t.boolean({ description: 'Only the latest version of each name.' }),
  }),
});

export function versionedListing(
  table: string,
  projectId: number,
  filter: typeof VersionedFilter.$inferInput | null | undefined,
): Listing {
  return {
    from: sql`${raw(table)} listed`,
    where: allOf(
      sql`project_id = ${projectId}`,
      filter?.name != null && sql`name = ${filter.name.trim()}`,
      filter?.latest &&
        sql`version = (select max(version) from ${raw(table)} where (project_id, name) = (listed.project_id, listed.name))`,
    ),
    parent: projectId,
    orderBy: [
      [sql`name`, 'text'],
      [sql`-version`, 'int'],
    ],
  };
}

export async function findVersioned<Row>(
  { batch }: Context,
  table: string,
  projectId: number,
  { name, version }: { name: string; version?: number | null },
): Promise<Row | undefined> {
  const where = allOf(
    sql`project_id = ${projectId} and name = ${name.trim()}`,
    version != null && sql`version = ${version}`,
  );
  return (await batch<Row>(sql`select * from ${raw(table)} where ${where} order by version desc limit 1`))[0];
}
