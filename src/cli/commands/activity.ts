import type { Command } from 'commander';
import { notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import { graphql, type ResultOf, type SchemaType } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import type { Session } from '../../sdk/session.ts';
import { type ClientOptions, commaList, examples, oneOf, wholeNumber, withConnection } from '../options.ts';
import { show, table, when } from '../output.ts';
import { inSession } from '../session.ts';
import { instant } from '../trace-filter.ts';

type Action = SchemaType<'ActivityAction'>;

const PAGE_SIZE = 200;
const ACTIONS = 'CREATED CHANGED DELETED MOVED RECORDED PROMOTED ARCHIVED RESTORED REVOKED'.split(' ') as Action[];
/** The words that other commands use for these types. */
const TYPES: Record<string, string> = {
  policy: 'ReleasePolicy',
  alias: 'ExperimentAlias',
  decision: 'ReleaseDecision',
  key: 'ApiKey',
  run: 'EvaluationRun',
};

const Entries = graphql(`
  fragment ActivityEntries on ActivityConnection {
    pageInfo { hasNextPage endCursor }
    nodes {
      number createdAt projectSlug actorKind actorName actorId action subjectType subjectId subjectName summary before after
    }
  }
`);
const OfProject = graphql(
  `query ProjectActivity($slug: String!, $filter: ActivityFilter, $first: Int!, $after: String) {
    project(slug: $slug) { activity(filter: $filter, first: $first, after: $after) { ...ActivityEntries } }
  }`,
  [Entries],
);
const OfServer = graphql(
  `query ServerActivity($slug: String, $filter: ActivityFilter, $first: Int!, $after: String) {
    activity(projectSlug: $slug, filter: $filter, first: $first, after: $after) { ...ActivityEntries }
  }`,
  [Entries],
);

type Page = ResultOf<typeof Entries>;

interface Options extends ClientOptions {
  all?: boolean;
  action?: Action[];
  type?: string[];
  by?: string;
  from?: string;
  to?: string;
  limit: number;
}

interface Asked {
  filter: SchemaType<'ActivityFilter'>;
  first: number;
  after: string | null;
}

async function projectPage({ api, slug }: Session, asked: Asked): Promise<Page> {
  const { project } = await api.request(OfProject, { slug, ...asked });
  if (project) return project.activity;
  throw notFound(`There is no project ${quoted(slug)}. If it was deleted, an admin can read its log with --all.`);
}

function actorText({ actorKind, actorName }: Page['nodes'][number]): string {
  if (actorKind === 'OPERATOR') return 'the operator';
  return actorKind === 'KEY' ? `the key ${actorName}` : (actorName ?? '');
}

export function activityCommand(program: Command): void {
  const command = program
    .command('activity')
    .description('show who changed, moved, promoted or deleted what')
    .argument('[name]', 'a part of the name of what was changed')
    .option('--action <actions>', 'such as deleted or moved; comma-separated', (text, before: Action[] = []) => [
      ...before,
      ...commaList(text).map(oneOf(ACTIONS)),
    ])
    .option('--type <types>', 'such as policy, alias, dataset or live-rule; comma-separated', commaList)
    .option('--by <who>', "a part of a person's email address or of a key's name")
    .option('--from <time>', 'as in 24h, 7d or 2026-03-29', instant)
    .option('--to <time>', 'only entries before this time', instant)
    .option('--limit <n>', 'how many entries, newest first', wholeNumber(1), 50)
    .option('--all', "the whole server's log, with deleted projects; --project narrows it");
  withConnection(command)
    .addHelpText('after', examples('activity main --type alias', 'activity --action deleted --from 7d --all'))
    .action((subjectName: string | undefined, options: Options) =>
      inSession(options, async (session) => {
        const { all, action: actions, by: actorName, from, to, limit } = options;
        const subjectTypes = options.type?.map((type) => TYPES[type] ?? type.replace(/[-_]/g, ''));
        const filter = { subjectName, actions, subjectTypes, actorName, from, to };
        const slug = command.getOptionValueSource('project') === 'cli' ? session.slug : null;
        const entries: Page['nodes'] = [];
        let after: string | null = null;
        do {
          const asked: Asked = { filter, first: Math.min(PAGE_SIZE, limit - entries.length), after };
          const { nodes, pageInfo }: Page = all
            ? (await session.api.request(OfServer, { slug, ...asked })).activity
            : await projectPage(session, asked);
          entries.push(...nodes);
          after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
        } while (after && entries.length < limit);
        const rows = entries.map((entry) => [
          when(entry.createdAt),
          ...(all ? [entry.projectSlug] : []),
          actorText(entry),
          entry.summary,
        ]);
        await show(options, entries, table(['time (UTC)', ...(all ? ['project'] : []), 'who', 'what'], rows));
        if (after) notice('There are older entries. Raise --limit to see them.');
      }),
    );
}
