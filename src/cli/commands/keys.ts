import type { Command } from 'commander';
import { badInput, notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import { graphql, type SchemaType } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import { allKeys, KeyFields } from '../api-keys.ts';
import { type ClientOptions, examples, oneOf, withConnection } from '../options.ts';
import { show, table, when } from '../output.ts';
import { inSession } from '../session.ts';

type Scope = SchemaType<'Scope'>;

const CreateKey = graphql(
  `mutation CreateKey($input: CreateApiKeyInput!) { createApiKey(input: $input) { secret apiKey { ...KeyFields } } }`,
  [KeyFields],
);
const RevokeKey = graphql(`mutation RevokeKey($id: ID!) { revokeApiKey(id: $id) { ...KeyFields } }`, [KeyFields]);

const scopes = (text: string, before: Scope[] = []): Scope[] => [
  ...before,
  ...text.split(',').map(oneOf<Scope>(['INGEST', 'READ', 'REVIEW', 'WRITE', 'ADMIN'])),
];

export function keysCommand(program: Command): void {
  const command = program.command('keys').description('make, list and revoke API keys');
  const create = command
    .command('create')
    .description(
      'Makes a key and prints it, once. With --project it reaches only that project. From the first key on, every request needs one.',
    )
    .argument('<name>', 'who or what will use it')
    .requiredOption('--scope <scopes>', 'ingest, read, review, write or admin; comma-separated', scopes);
  withConnection(create)
    .addHelpText('after', examples('keys create ci --scope write --project support-bot'))
    .action((name: string, options: ClientOptions & { scope: Scope[] }) =>
      inSession(options, async (session) => {
        const projectId = create.getOptionValueSource('project') === 'default' ? undefined : await session.projectId();
        const { createApiKey: created } = await session.api.request(CreateKey, {
          input: { name, scopes: options.scope, projectId },
        });
        notice(
          `A key for ${created.apiKey.project ? `the project ${created.apiKey.project.slug}` : 'every project'}. Store it now; it cannot be shown again.`,
        );
        await show(options, created, created.secret);
      }),
    );

  withConnection(command.command('list').description('Lists the keys, without their secrets.')).action(
    (options: ClientOptions) =>
      inSession(options, async (session) => {
        const keys = await allKeys(session);
        const rows = keys.map((key) => [
          key.name,
          key.prefix,
          key.scopes.join(',').toLowerCase(),
          key.project?.slug ?? '(all)',
          key.creator?.email,
          when(key.lastUsedAt),
          when(key.revokedAt),
        ]);
        await show(
          options,
          keys,
          table(['name', 'prefix', 'scopes', 'project', 'made by', 'last used (UTC)', 'revoked (UTC)'], rows),
        );
      }),
  );

  withConnection(
    command.command('revoke').description('Stops a key from working, at once.').argument('<key>', 'its name or prefix'),
  )
    .addHelpText('after', examples('keys revoke ci'))
    .action((reference: string, options: ClientOptions) =>
      inSession(options, async (session) => {
        const [key, other] = (await allKeys(session)).filter(
          ({ name, prefix, revokedAt }) => !revokedAt && (name === reference || reference.startsWith(prefix)),
        );
        if (!key) throw notFound(`No key in use has the name or prefix ${quoted(reference, 20)}.`);
        if (other)
          throw badInput(
            `Several keys are named ${quoted(reference)}. Give the prefix that "evalgraph keys list" shows.`,
          );
        await show(
          options,
          (await session.api.request(RevokeKey, { id: key.id })).revokeApiKey,
          `Revoked ${key.name} (${key.prefix}…).`,
        );
      }),
    );
}
