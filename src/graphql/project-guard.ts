import { type GraphQLInputType, type GraphQLResolveInfo, getNamedType, isInputObjectType, isObjectType } from 'graphql';
import { forbidden } from '../base/errors.ts';
import { raw, rows, sql } from '../db/sql.ts';
import { requireProject } from './access.ts';
import type { Context } from './context.ts';
import { tableOf } from './global-id.ts';

type GlobalId = { typename: string; id: string };

function idsIn(fields: readonly { name: string; type: GraphQLInputType }[], values: unknown): GlobalId[] {
  return fields.flatMap(({ name, type }) => {
    const named = getNamedType(type);
    if (named.name !== 'ID' && !isInputObjectType(named)) return [];
    const given = [(values as Record<string, unknown>)[name]].flat().filter((value) => value != null);
    return isInputObjectType(named)
      ? given.flatMap((value) => idsIn(Object.values(named.getFields()), value))
      : (given as GlobalId[]);
  });
}

/**
 * Holds a key to its project. Fields lead only to objects of the same project, so the ways out are the ids in
 * arguments, which are all checked here, and root fields that take none, which must say that they see to it themselves.
 */
export async function guardProject({ db, caller }: Context, args: object, info: GraphQLResolveInfo): Promise<void> {
  const field = info.parentType.getFields()[info.fieldName];
  const ids = idsIn(field?.args ?? [], args);
  if (ids.length === 0 && info.path.prev === undefined && !field?.extensions.forProjectKeys) {
    throw forbidden(`${info.fieldName} needs a key that is not limited to one project.`);
  }
  for (const typename of new Set(ids.map((id) => id.typename))) {
    const type = info.schema.getType(typename);
    if (!isObjectType(type) || !type.getInterfaces().some(({ name }) => name === 'Node')) continue;
    const numbers = ids.filter((id) => id.typename === typename).map(({ id }) => id);
    const owners = await rows<{ owner: number | null }>(
      db,
      sql`select distinct ${raw(typename === 'Project' ? 'id' : 'project_id')} as owner from ${raw(tableOf(typename))}
          where id = any (${numbers}::text[]::bigint[])`,
    );
    for (const { owner } of owners) requireProject(caller, owner);
  }
}
