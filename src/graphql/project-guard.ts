import { type GraphQLInputType, type GraphQLResolveInfo, getNamedType, isInputObjectType } from 'graphql/index.js';
import { forbidden } from '../base/errors.ts';
import type { GlobalId } from '../base/global-id.ts';
import { groupBy } from '../base/lists.ts';
import { raw, sql } from '../db/sql.ts';
import { requireProject } from './access.ts';
import type { Context } from './context.ts';
import { idOf, NO_ROW, requireNodeId, tableOf } from './global-id.ts';

/** Every id in the arguments, at any depth of inputs and lists. */
function idsIn(fields: readonly { name: string; type: GraphQLInputType }[], values: unknown): GlobalId[] {
  return fields.flatMap(({ name, type }) => {
    const named = getNamedType(type);
    if (named.name !== 'ID' && !isInputObjectType(named)) return [];
    const given = [(values as Record<string, unknown>)[name]].flat(Infinity).filter((value) => value != null);
    return isInputObjectType(named)
      ? given.flatMap((value) => idsIn(Object.values(named.getFields()), value))
      : (given as GlobalId[]);
  });
}

/** The project of each id that has a committed row. It is null for a key that reaches every project. */
async function loadOwners({ batch }: Context, typename: string, ids: GlobalId[]): Promise<Map<number, number | null>> {
  const found = await batch<{ id: number; owner: number | null }>(
    sql`select id, ${raw(typename === 'Project' ? 'id' : 'project_id')} as owner from ${raw(tableOf(typename))}
        where id = any (${ids.map((id) => idOf(id))}::bigint[])`,
  );
  return new Map(found.map(({ id, owner }) => [id, owner]));
}

/**
 * Limits a key to its project. Fields lead only to objects of the same project, so only two things need checking:
 * the ids in arguments, and root fields without ids. Those are refused unless they are marked `forProjectKeys`.
 *
 * An id stays in `args` only if its row has been read and is the project's. That cannot become untrue, because a row
 * never changes its project and its id is never given to another. Any other id is overwritten with `NO_ROW`, so the
 * resolver finds nothing even if the row is committed a moment later.
 */
export async function confineToProject(context: Context, args: object, info: GraphQLResolveInfo): Promise<void> {
  const { caller } = context;
  const field = info.parentType.getFields()[info.fieldName];
  const ids = idsIn(field?.args ?? [], args);
  if (ids.length === 0 && info.path.prev === undefined && !field?.extensions.forProjectKeys) {
    throw forbidden(`${info.fieldName} needs a key that is not limited to one project.`);
  }
  for (const id of ids) requireNodeId(info.schema, id);
  for (const [typename, group] of groupBy(ids, (id) => id.typename)) {
    const owners = await loadOwners(context, typename, group);
    for (const globalId of group) {
      const owner = owners.get(idOf(globalId));
      if (owner === caller.projectId) continue;
      if (owner !== undefined && !field?.extensions.hidesOtherProjects) requireProject(caller, owner);
      globalId.id = String(NO_ROW);
    }
  }
}
