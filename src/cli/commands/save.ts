import type { Command } from 'commander';
import type { z } from 'zod';
import { isSlug } from '../../base/names.ts';
import { readText } from '../../formats/local-file.ts';
import { namingPolicy } from '../../sdk/gate.ts';
import { graphql } from '../../sdk/graphql.ts';
import { reportConfigWarnings } from '../../sdk/metrics.ts';
import { notice } from '../../sdk/notice.ts';
import { readDefinitions } from '../evaluators.ts';
import { readSettings } from '../files.ts';
import { type ClientOptions, examples, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { inSession } from '../session.ts';

const SavePolicy = graphql(
  `mutation SavePolicy($input: CreateReleasePolicyInput!) { createReleasePolicy(input: $input) { id name version } }`,
);
const PolicyWarnings = graphql(
  `query PolicyWarnings($slug: String!, $source: String!) { project(slug: $slug) { policyWarnings(source: $source) } }`,
);
const SaveProject = graphql(
  `mutation SaveProject($input: CreateProjectInput!) { createProject(input: $input) { id slug } }`,
);
const SaveSet = graphql(
  `mutation SaveSet($input: CreateMetricsSetInput!) { createMetricsSet(input: $input) { id name version entries { name warnings } } }`,
);
const MakeDefault = graphql(`mutation MakeDefault($id: ID!) { setDefaultMetricsSet(id: $id) { id } }`);
const SaveConfig = graphql(
  `mutation SaveConfig($input: CreateAppConfigInput!) { createAppConfig(input: $input) { id name version contentHash } }`,
);
const AliasConfig = graphql(
  `mutation AliasConfig($input: SetAppConfigAliasInput!) { setAppConfigAlias(input: $input) { id } }`,
);

const showSaved = (options: ClientOptions, saved: { name: string; version: number }): Promise<void> =>
  show(options, saved, `Saved as ${saved.name}@${saved.version}.`);

export function appConfigSchema(zod: typeof z) {
  const part = zod.record(zod.string(), zod.json()).optional();
  return zod.strictObject({ description: zod.string().optional(), prompt: part, model: part, retrieval: part });
}

function saveProject(name: string, options: ClientOptions & { slug?: string }): Promise<void> {
  return inSession({ ...options, project: name }, async (session) => {
    // Finding a project by its slug takes no admin's key.
    if (isSlug(name) && options.slug === undefined)
      return show(options, { id: await session.projectId(), slug: name }, `The project ${name} is ready.`);
    const input = { name, slug: options.slug, reuse: true };
    const { createProject: project } = await session.api.request(SaveProject, { input });
    await show(options, project, `The project ${name} is ready. Use it with --project ${project.slug}.`);
  });
}

export function saveCommand(program: Command): void {
  const command = program.command('save').description('store a policy, a metrics set or an app config under a name');
  withConnection(command.command('project').description('Makes a project, unless it exists.').argument('<name>'))
    .option('--slug <slug>', 'what --project and addresses call it; made from the name unless given')
    .addHelpText('after', examples('save project support-bot', 'save project "Support Bot" --slug support'))
    .action(saveProject);
  const subcommand = (name: string, description: string, example: string): Command =>
    withConnection(
      command.command(name).description(description).argument('<name>').argument('<file>', 'YAML or JSON'),
    ).addHelpText('after', examples(`save ${name} ${example}`));

  subcommand('policy', 'Stores a release policy as the next version of its name.', 'release policy.yaml').action(
    async (name: string, path: string, options: ClientOptions) => {
      const source = await readText(path);
      await inSession(options, async (session) => {
        const projectId = await session.projectId();
        const { project } = await session.api
          .request(PolicyWarnings, { slug: session.slug, source })
          .catch(namingPolicy(path));
        for (const warning of project?.policyWarnings ?? [])
          notice(`warning: ${warning.replace(/^policy(?=[,:])/, () => path)}`);
        const saved = await session.api.request(SavePolicy, { input: { projectId, name, source } });
        await showSaved(options, saved.createReleasePolicy);
      });
    },
  );

  subcommand(
    'metrics-set',
    'Stores a list of evaluators (name, kind, config, threshold, enabled) as the next version of its name.',
    'retrieval metrics.yaml --default',
  )
    .option('--default', "make it the project's default")
    .action(async (name: string, path: string, options: ClientOptions & { default?: boolean }) => {
      const entries = await readDefinitions(path);
      await inSession(options, async (session) => {
        const { createMetricsSet } = await session.api.request(SaveSet, {
          input: { projectId: await session.projectId(), name, entries },
        });
        const { entries: checked, ...saved } = createMetricsSet;
        reportConfigWarnings(checked);
        if (options.default) await session.api.request(MakeDefault, { id: saved.id });
        await showSaved(options, saved);
      });
    });

  subcommand(
    'app-config',
    'Stores prompt, model and retrieval settings. A new version is made only when they changed.',
    'bot bot.yaml --alias candidate',
  )
    .option('--alias <name>', 'point this alias at it')
    .action(async (name: string, path: string, options: ClientOptions & { alias?: string }) => {
      const content = await readSettings(path, appConfigSchema);
      await inSession(options, async (session) => {
        const input = { projectId: await session.projectId(), name, ...content, reuse: true };
        const { createAppConfig: saved } = await session.api.request(SaveConfig, { input });
        if (options.alias)
          await session.api.request(AliasConfig, { input: { name: options.alias, appConfigId: saved.id } });
        await showSaved(options, saved);
      });
    });
}
