import { type GraphQLInputType, type GraphQLResolveInfo, getNamedType, isInputObjectType } from 'graphql/index.js';
import { cleanText } from '../base/clean.ts';
import type { GlobalId } from '../base/global-id.ts';
import { groupBy } from '../base/lists.ts';
import { raw, sql } from '../db/sql.ts';
import { notServerWide, requireScope, type Scope } from './access.ts';
import type { Context } from './context.ts';
import { idOf, NO_ROW, requireNodeId, tableOf } from './global-id.ts';

type Input = { name: string; type: GraphQLInputType };
type Path = GraphQLResolveInfo['path'];

/** The values of the wanted inputs in the arguments, at any depth of inputs and lists. */
function valuesIn<Value>(inputs: readonly Input[], values: unknown, isWanted: (input: Input) => boolean): Value[] {
  return inputs.flatMap((input) => {
    const named = getNamedType(input.type);
    if (!isWanted(input) && !isInputObjectType(named)) return [];
    const given = [(values as Record<string, unknown>)[input.name]].flat(Infinity).filter((value) => value != null);
    return isInputObjectType(named)
      ? given.flatMap((value) => valuesIn<Value>(Object.values(named.getFields()), value, isWanted))
      : (given as Value[]);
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

/** The projects that a place in a reply is about. All that lies below that place belongs to them. */
const projectsAt = new WeakMap<Path, number[]>();

/** Call it for each field of a project, which may be reached without an id. */
export function enterProject(projectId: number, { path }: GraphQLResolveInfo): void {
  projectsAt.set(path, [projectId]);
}

/** The projects that a field's parent belongs to. Null, which only a server's admin passes, if none is known. */
export function projectsOfParent(parent: unknown, { path }: GraphQLResolveInfo): (number | null)[] {
  const own = (parent as { projectId?: number | null }).projectId;
  if (own !== undefined) return [own];
  for (let place: Path | undefined = path; place; place = place.prev) {
    const known = projectsAt.get(place);
    if (known) return known;
  }
  return [null];
}

/**
 * Limits a key to its project, and a person to what each of their roles allows. Fields lead only to objects of the
 * same project, so only two things need checking: the projects that arguments name, each of which must give the
 * field's scope, and root fields without ids. Those are refused unless they are marked `forProjectKeys`.
 *
 * An id stays in `args` only if its row has been read and is within reach. That cannot become untrue, because a row
 * never changes its project and its id is never given to another. Any other id is overwritten with `NO_ROW`, so the
 * resolver finds nothing even if the row is committed a moment later.
 */
export async function confineToProjects(
  context: Context,
  scope: Scope | 'ANY',
  args: object,
  info: GraphQLResolveInfo,
): Promise<void> {
  const { caller, db } = context;
  const field = info.parentType.getFields()[info.fieldName];
  const inputs = field?.args ?? [];
  const ids = valuesIn<GlobalId>(inputs, args, ({ type }) => getNamedType(type).name === 'ID');
  if (ids.length === 0 && info.path.prev === undefined && !field?.extensions.forProjectKeys)
    throw notServerWide(caller, info.fieldName);

  const named = new Set<number>();
  function admit(projectId: number | null): void {
    requireScope(caller, scope, `${info.parentType.name}.${info.fieldName}`, projectId);
    if (projectId !== null) named.add(projectId);
  }
  for (const id of ids) requireNodeId(info.schema, id);
  for (const [typename, group] of groupBy(ids, (id) => id.typename)) {
    const owners = await loadOwners(context, typename, group);
    for (const globalId of group) {
      const owner = owners.get(idOf(globalId));
      const isHidden = field?.extensions.hidesOtherProjects && !caller.projects?.has(owner ?? NO_ROW);
      if (owner === undefined || isHidden) globalId.id = String(NO_ROW);
      else admit(owner);
    }
  }
  // Whoever looks a slug up checks that its project is within reach, which is all that a key needs.
  const slugs = caller.user ? valuesIn<string>(inputs, args, ({ name }) => name === 'projectSlug') : [];
  for (const slug of cleanText(slugs))
    admit((await db.project.findUnique({ where: { slug }, select: { id: true } }))?.id ?? NO_ROW);
  if (named.size > 0 && info.path.prev === undefined) projectsAt.set(info.path, [...named]);
}
