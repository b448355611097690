import type { GlobalId } from '../../base/global-id.ts';
import type { Project as ProjectRow } from '../../db/client.ts';
import { sql } from '../../db/sql.ts';
import { inProjectsWith, requireProject } from '../../graphql/access.ts';
import { builder, type InputFields } from '../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../graphql/connections.ts';
import type { Context } from '../../graphql/context.ts';
import { deletionField } from '../../graphql/deletion.ts';
import { idOf, nodeById } from '../../graphql/global-id.ts';
import { page } from '../../graphql/paging.ts';
import { createProject, deleteProject, projectOfSender, updateProject } from './projects.ts';

export const Project = builder.prismaNode('Project', {
  ...nodeById,
  description: "One application's datasets, evaluators and experiments.",
  fields: (t) => ({
    slug: t.exposeString('slug', { description: 'The name of the project in URLs and commands. It never changes.' }),
    name: t.exposeString('name'),
    description: t.exposeString('description', { nullable: true }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
  }),
});

const ProjectConnection = connectionOf(Project, 'Project');

builder.queryFields((t) => ({
  project: t.prismaField({
    type: Project,
    nullable: true,
    description: 'The project with this slug, or null when there is none.',
    args: { slug: t.arg.string({ required: true }) },
    extensions: { forProjectKeys: true },
    async resolve(query, _, { slug }, { db, caller }) {
      const project = await db.project.findUnique({ ...query, where: { slug } });
      requireProject(caller, project?.id ?? null);
      return project;
    },
  }),
  projects: t.field({
    type: ProjectConnection,
    description: 'The projects that the caller can access, ordered by slug.',
    extensions: { forProjectKeys: true },
    args: pageArgs(t.arg),
    resolve: (_, args, context) =>
      page<ProjectRow>(context, args, {
        from: sql`project`,
        where: inProjectsWith(context.caller, 'READ', sql`id`),
        orderBy: [[sql`slug`, 'text']],
      }),
  }),
}));

const CreateProjectInput = builder.inputType('CreateProjectInput', {
  description: 'A new project.',
  fields: (t) => ({
    name: t.string({ required: true }),
    slug: t.string({ description: 'The default is made from the name, whatever its script.' }),
    description: t.string(),
    reuse: t.boolean({ description: 'Returns the project that has this name and slug, if there is one.' }),
  }),
});

const UpdateProjectInput = builder.inputType('UpdateProjectInput', {
  description: 'Fields that are left out stay as they are.',
  fields: (t) => ({ id: t.globalID({ for: Project, required: true }), name: t.string(), description: t.string() }),
});

builder.mutationFields((t) => ({
  createProject: t.field({
    type: Project,
    description: 'Creates a project. It fails with CONFLICT if the slug is taken.',
    extensions: { scope: 'ADMIN' },
    args: { input: t.arg({ type: CreateProjectInput, required: true }) },
    resolve: (_, { input }, context) => createProject(context, input),
  }),
  updateProject: t.field({
    type: Project,
    description: "Changes a project's name or description.",
    args: { input: t.arg({ type: UpdateProjectInput, required: true }) },
    resolve: (_, { input }, context) => updateProject(context, idOf(input.id), input),
  }),
}));

deletionField('Project', Project, {
  description: 'Deletes the project and everything in it, for good.',
  scope: 'ADMIN',
  remove: deleteProject,
});

/** The input fields of a mutation that an ingest key may call. Such a key cannot look a project's id up. */
export const senderFields = (t: InputFields) => ({
  projectId: t.globalID({
    for: Project,
    description: 'Give this or `projectSlug`, unless the key is limited to one project.',
  }),
  projectSlug: t.string(),
});

export const FOR_SENDERS = { scope: 'INGEST', forProjectKeys: true } as const;

export const sendersProject = (
  { db, caller }: Context,
  input: { projectId?: GlobalId | null; projectSlug?: string | null },
): Promise<number> =>
  projectOfSender(db, caller, { id: idOf(input.projectId), slug: input.projectSlug }, 'projectId or projectSlug');
