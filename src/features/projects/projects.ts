import { contentHash } from '../../base/content-hash.ts';
import { badInput, conflict, found, notFound } from '../../base/errors.ts';
import { checkName, isSlug } from '../../base/names.ts';
import { quoted } from '../../base/words.ts';
import { type Database, type Db, isUniqueViolation, type Project } from '../../db/client.ts';
import { firstRow, sql } from '../../db/sql.ts';
import { type Caller, requireProject } from '../../graphql/access.ts';
import { logActivity } from '../../graphql/activity.ts';

/** The name's Latin letters and digits. Where those cannot tell it from another name, a hash of the whole is added. */
async function slugFrom(db: Db, name: string): Promise<string> {
  const folded = name.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const plain = (length: number): string =>
    folded
      .replace(/[^a-z0-9]+/g, '-')
      .slice(0, length)
      .replace(/^-|-$/g, '');
  const slug = plain(64);
  const hashed = `${plain(55) || 'project'}-${contentHash(name.normalize()).slice(0, 8)}`;
  if (!slug) return hashed;
  if (!/[\p{L}\p{Extended_Pictographic}]/u.test(folded.replace(/[a-z]/g, ''))) return slug;
  const holder = await db.project.findUnique({ where: { slug } });
  return holder && holder.name !== name ? hashed : slug;
}

const subjectOf = ({ id, name }: Project) => ({ projectId: id, type: 'Project', id, name });

export interface ProjectInput {
  name: string;
  slug?: string | null;
  description?: string | null;
  /** Gives the project that has this name and slug, if there is one. */
  reuse?: boolean | null;
}

export async function createProject(
  { db, caller }: { db: Database; caller: Caller },
  input: ProjectInput,
): Promise<Project> {
  const name = checkName(input.name);
  const slug = input.slug ?? (await slugFrom(db, name));
  if (!isSlug(slug)) {
    throw badInput(
      `slug ${quoted(slug)} will not do. Give one of up to 64 lower-case letters, digits, "-" and "_", as in "support-bot".`,
    );
  }
  return db
    .$transaction(async (tx) => {
      const project = await tx.project.create({ data: { name, slug, description: input.description } });
      await logActivity(tx, caller, { ...subjectOf(project), action: 'CREATED' });
      return project;
    })
    .catch(async (error: unknown) => {
      if (!isUniqueViolation(error)) throw error;
      const same = input.reuse && (await db.project.findFirst({ where: { slug, name } }));
      if (same) return same;
      throw conflict(`A project with the slug ${quoted(slug)} already exists. Choose another name or slug.`);
    });
}

/** Until the transaction ends, nobody can delete the project or take a version number in it. */
export async function lockProject(tx: Db, id: number): Promise<Project> {
  return found(await firstRow<Project>(tx, sql`select * from project where id = ${id} for no key update`), 'project');
}

export function updateProject(
  { db, caller }: { db: Database; caller: Caller },
  id: number,
  { name, description }: { name?: string | null; description?: string | null },
): Promise<Project> {
  return db.$transaction(async (tx) => {
    const old = await lockProject(tx, id);
    const project = await tx.project.update({
      where: { id },
      data: { name: name == null ? undefined : checkName(name), description },
    });
    const [before, after] = [old, project].map(({ name, description }) => ({ name, description }));
    await logActivity(tx, caller, { ...subjectOf(project), action: 'CHANGED', before, after });
    return project;
  });
}

export async function deleteProject(tx: Db, id: number): Promise<void> {
  // Writers hold one of these rows and then refer to the project's others, so deleting before they end would deadlock.
  await tx.$executeRaw`select from dataset where project_id = ${id} for no key update`;
  await tx.$executeRaw`select from experiment where project_id = ${id} for no key update`;
  await lockProject(tx, id);
  await tx.project.delete({ where: { id } });
}

/** Finds the project that traffic is sent to: the one that the request names, or else the one its key is limited to. */
export async function projectOfSender(
  db: Db,
  caller: Caller,
  named: { id?: number; slug?: string | null },
  advice: string,
): Promise<number> {
  const { slug } = named;
  const id = named.id ?? (slug == null ? caller.key?.projectId : undefined);
  if (id === undefined && slug == null)
    throw badInput(`Name the project with ${advice}, or use a key that is limited to one.`);
  const project = await db.project.findFirst({ where: { id, slug: slug ?? undefined }, select: { id: true } });
  requireProject(caller, project?.id ?? null);
  if (project) return project.id;
  throw notFound(`There is no such project${slug ? `: ${quoted(slug)}` : ''}. Make it with "evalgraph save project".`);
}
