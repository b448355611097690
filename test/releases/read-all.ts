import { getNamedType, isAbstractType, isLeafType, isRequiredArgument } from 'graphql';
import { startTestServer } from '../support/server.ts';

const UNREAD = [
  // The same as `nodes`.
  'edges',
  'pageInfo',
  // It is refused without a baseline.
  'Experiment.comparison',
  // It follows the installed plugins.
  'Experiment.evaluatorFit',
  // These follow the clock.
  'Project.traceStatistics',
  'Project.searchIndex',
  'Project.liveSpendToday',
  'Monitor.state',
  'Monitor.summary',
  'Monitor.trafficHasStopped',
  'Project.invitations',
  'User.sessions',
  'Media.url',
  'Media.urlExpiry',
];

const isNode = (type) => type.name === 'Node' || type.getInterfaces?.().some(({ name }) => name === 'Node');
const takes = (field, argument) => field.args.some(({ name }) => name === argument);
const fieldsOf = (type) =>
  Object.values(type.getFields()).filter(
    (field) =>
      !field.args.some(isRequiredArgument) && !UNREAD.includes(field.name) && !UNREAD.includes(`${type}.${field.name}`),
  );

/** Everything under a field, down to the ids of other nodes. */
function select(schema, field, above = []) {
  const type = getNamedType(field.type);
  if (isLeafType(type)) return field.name;
  if (above.includes(type)) return '';
  const inner = (owner) => fieldsOf(owner).map((child) => select(schema, child, [...above, type]));
  const fragments = () => schema.getPossibleTypes(type).map((member) => `... on ${member} { ${within(member)} }`);
  const within = (owner) =>
    isNode(owner) ? 'nodeId: id' : (isAbstractType(owner) ? fragments() : inner(owner)).join(' ');
  // Pages within pages multiply a query's cost.
  const page = takes(field, 'first') ? `(first: ${above.length === 0 ? 20 : 3})` : '';
  const since = takes(field, 'since') && '(since: "2000-01-01T00:00:00Z")';
  return `${field.name}${since || page} { ${within(type) || '__typename'} }`;
}

const idsIn = (value) =>
  value && typeof value === 'object' ? (value.nodeId ?? Object.values(value).flatMap(idsIn)) : [];

/**
 * Opens the database as an upgrade does, and reads every field of `schema` that needs no argument, on every node that
 * can be reached from `ids`. Gives the nodes by type and number.
 */
export async function readAll(database, schema, ids) {
  const { api, close } = await startTestServer({ database, threads: 1, apiKey: 'the-operators-key' });
  try {
    const [nodes, failures] = [{}, []];
    const found = new Set(ids);
    for (const id of found) {
      const name = Buffer.from(id, 'base64url').toString();
      const selections = fieldsOf(schema.getType(name.split(':')[0])).map((field) => select(schema, field));
      const plain = selections.filter((selection) => !selection.includes('{'));
      const queries = [plain.join(' '), ...selections.filter((selection) => !plain.includes(selection))];
      const read = (query) =>
        api.node(id, query).catch(({ message }) => void failures.push(`${name} { ${query.slice(0, 60)} }: ${message}`));
      nodes[name] = Object.assign({}, ...(await Promise.all(queries.map(read))));
      for (const next of idsIn(nodes[name])) found.add(next);
    }
    if (failures.length > 0) throw new Error(`Cannot read:\n${failures.join('\n')}`);
    return nodes;
  } finally {
    await close();
  }
}
