import { Argument, type Command } from 'commander';
import { notFound } from '../../base/errors.ts';
import { fixed, quoted } from '../../base/words.ts';
import { graphql, type TadaDocumentNode } from '../../sdk/graphql.ts';
import { reportPluginProblems } from '../../sdk/metrics.ts';
import { notice } from '../../sdk/notice.ts';
import type { Session } from '../../sdk/session.ts';
import { type ClientOptions, examples, wholeNumber, withConnection } from '../options.ts';
import { show, table, when } from '../output.ts';
import { inSession } from '../session.ts';

type ListOptions = ClientOptions & { limit: number };
type Lister = (session: Session, options: ListOptions) => Promise<void>;
type Row = Parameters<typeof table>[1][number];
type Page<Node> = { totalCount: number; nodes: Node[] };

function showPage<Node>(
  options: ListOptions,
  { nodes, totalCount }: Page<Node>,
  header: string[],
  rowOf: (node: Node) => Row,
): Promise<void> {
  if (totalCount > nodes.length) notice(`Showing ${nodes.length} of ${totalCount}; see --limit.`);
  return show(options, nodes, table(header, nodes.map(rowOf)));
}

/** Lists a connection of the project, which the query calls `list`. */
function inProject<Node>(
  query: TadaDocumentNode<{ project: { list: Page<Node> } | null }, { slug: string; first: number }>,
  header: string[],
  rowOf: (node: Node) => Row,
): Lister {
  return async ({ api, slug }, options) => {
    const { project } = await api.request(query, { slug, first: options.limit });
    if (!project && slug !== 'default') throw notFound(`There is no project ${quoted(slug)}.`);
    await showPage(options, project?.list ?? { nodes: [], totalCount: 0 }, header, rowOf);
  };
}

const LISTS: Record<string, Lister> = {
  experiments: inProject(
    graphql(`query Experiments($slug: String!, $first: Int!) { project(slug: $slug) { list: experiments(first: $first) { totalCount nodes {
      id name versionLabel status scoredNothing stoppedEarly earlyStop { itemsCounted itemCount } createdAt aliases { name } datasetVersion { number dataset { name } } runs { name pairwise baseline { name } summary { mean } } } } } }`),
    ['name', 'label', 'dataset', 'status', 'created (UTC)', 'id', 'means'],
    ({
      id,
      name,
      aliases,
      versionLabel,
      datasetVersion,
      status,
      scoredNothing,
      stoppedEarly,
      earlyStop,
      createdAt,
      runs,
    }) => [
      `${name}${aliases.map((alias) => ` (${alias.name})`).join('')}`,
      versionLabel,
      `${datasetVersion.dataset.name} v${datasetVersion.number}`,
      stoppedEarly && earlyStop && status === 'COMPLETED'
        ? `stopped early, ${earlyStop.itemsCounted} of ${earlyStop.itemCount}`
        : scoredNothing
          ? 'scored nothing'
          : status.toLowerCase(),
      when(createdAt),
      id,
      runs
        .flatMap((run) => {
          const against = run.pairwise ? ` against ${run.baseline?.name ?? 'a deleted baseline'}` : '';
          return run.summary.mean === null ? [] : [`${run.name} ${fixed(run.summary.mean)}${against}`];
        })
        .join(', '),
    ],
  ),
  datasets: inProject(
    graphql(`query Datasets($slug: String!, $first: Int!) { project(slug: $slug) { list: datasets(first: $first) { totalCount nodes {
      id name taskType version { number itemCount frozen } } } } }`),
    ['name', 'task type', 'version', 'items'],
    ({ name, taskType, version }) => [
      name,
      taskType?.toLowerCase(),
      `${version?.number}${version?.frozen ? ' (frozen)' : ''}`,
      version?.itemCount,
    ],
  ),
  evaluators: inProject(
    graphql(`query Evaluators($slug: String!, $first: Int!) { project(slug: $slug) { list: evaluators(first: $first, filter: { latest: true }) { totalCount nodes {
      id name version kind threshold config } } } }`),
    ['name', 'version', 'kind', 'threshold', 'config'],
    ({ name, version, kind, threshold, config }) => [name, version, kind, threshold, JSON.stringify(config)],
  ),
  'metrics-sets': inProject(
    graphql(`query MetricsSets($slug: String!, $first: Int!) { project(slug: $slug) { list: metricsSets(first: $first) { totalCount nodes {
      id name version isProjectDefault pinned entries { name kind config threshold enabled } } } } }`),
    ['name', 'version', '', 'metrics'],
    ({ name, version, isProjectDefault, pinned, entries }) => [
      name,
      version,
      [isProjectDefault && 'default', pinned && 'pinned'].filter(Boolean).join(', '),
      entries.flatMap((entry) => (entry.enabled ? [entry.name] : [])).join(', '),
    ],
  ),
  'app-configs': inProject(
    graphql(`query AppConfigs($slug: String!, $first: Int!) { project(slug: $slug) { list: appConfigs(first: $first) { totalCount nodes {
      id name version contentHash aliases { name } } } } }`),
    ['name', 'version', 'hash', 'aliases'],
    ({ name, version, contentHash, aliases }) => [
      name,
      version,
      contentHash.slice(0, 12),
      aliases.map((alias) => alias.name).join(', '),
    ],
  ),
  policies: inProject(
    graphql(`query Policies($slug: String!, $first: Int!) { project(slug: $slug) { list: releasePolicies(first: $first) { totalCount nodes {
      id name version source createdAt } } } }`),
    ['name', 'version', 'created (UTC)'],
    ({ name, version, createdAt }) => [name, version, when(createdAt)],
  ),
  aliases: inProject(
    graphql(`query Aliases($slug: String!, $first: Int!) { project(slug: $slug) { list: experimentAliases(first: $first) { totalCount nodes {
      name updatedAt experiment { id name versionLabel } } } } }`),
    ['alias', 'experiment', 'label', 'moved (UTC)'],
    ({ name, experiment, updatedAt }) => [name, experiment.name, experiment.versionLabel, when(updatedAt)],
  ),
  decisions: inProject(
    graphql(`query Decisions($slug: String!, $first: Int!) { project(slug: $slug) { list: releaseDecisions(first: $first) { totalCount nodes {
      id passed headline promotedAlias decidedBy note createdAt } } } }`),
    ['decided (UTC)', 'by', 'promoted', 'verdict'],
    ({ createdAt, decidedBy, promotedAlias, headline }) => [when(createdAt), decidedBy, promotedAlias, headline],
  ),
  async projects({ api }, options) {
    const query = graphql(
      `query Projects($first: Int!) { projects(first: $first) { totalCount nodes { id slug name } } }`,
    );
    await showPage(
      options,
      (await api.request(query, { first: options.limit })).projects,
      ['slug', 'name'],
      ({ slug, name }) => [slug, name],
    );
  },
  async kinds(session, options) {
    const { evaluatorKinds } = await session.api.request(
      graphql(`query Kinds { evaluatorKinds { kind version description builtIn file configSchema } }`),
      {},
    );
    await reportPluginProblems(session);
    const rows = evaluatorKinds.map(({ kind, description, configSchema }) => {
      const keys = Object.keys((configSchema as { properties?: object } | null)?.properties ?? {});
      return [kind, `${description}${keys.length > 0 ? ` Config: ${keys.join(', ')}.` : ''}`];
    });
    await show(options, evaluatorKinds, table(['kind', 'description'], rows));
  },
};

export function listCommand(program: Command): void {
  const command = program
    .command('list')
    .description('list what a project holds, or the kinds of evaluator')
    .addArgument(new Argument('[what]').choices(Object.keys(LISTS)).default('experiments'))
    .option('--limit <n>', 'how many', wholeNumber(1, 1000), 50);
  withConnection(command)
    .addHelpText('after', examples('list experiments', 'list kinds --plugins ./evaluators'))
    .action((what: string, options: ListOptions) =>
      inSession(options, async (session) => LISTS[what]?.(session, options)),
    );
}
