// A simulated agent that handles refunds with tools. Its hasty version does not always look an order up first.
const DATASET = 'refund-agent';
const EVALUATORS = ['tool_calls', 'tool_call_success'];
const GOODS = ['tent', 'rucksack', 'head torch', 'sleeping bag', 'stove', 'rain jacket'];
const RETURN_DAYS = 30;

const ORDERS = Array.from({ length: 24 }, (_, at) => ({
  order: `A${101 + at}`,
  item: GOODS[at % GOODS.length],
  daysAgo: 4 + ((at * 13) % 50),
  priceEur: 20 + ((at * 37) % 180),
}));

const isReturnable = ({ daysAgo }) => daysAgo <= RETURN_DAYS;
const requestFor = ({ order, item }) => `The ${item} from order ${order} is not what I hoped for. Can I have a refund?`;

function caseOf(known) {
  const { order } = known;
  const tools = isReturnable(known) ? ['get_order', 'refund'] : ['get_order'];
  return {
    key: order,
    input: requestFor(known),
    metadata: { expected_tool_calls: tools.map((name) => ({ name, arguments: { order } })) },
    tags: [isReturnable(known) ? 'returnable' : 'too-late'],
  };
}

/** The conversation in the shape of OpenAI's Chat Completions. */
function converse(known, looksUp) {
  const { order, item, daysAgo, priceEur } = known;
  const transcript = [
    { role: 'system', content: `You handle refunds. An order can be returned for ${RETURN_DAYS} days.` },
    { role: 'user', content: requestFor(known) },
  ];
  function call(name, result) {
    const id = `call-${transcript.length}`;
    const request = { id, type: 'function', function: { name, arguments: JSON.stringify({ order }) } };
    transcript.push(
      { role: 'assistant', content: null, tool_calls: [request] },
      { role: 'tool', tool_call_id: id, content: JSON.stringify(result) },
    );
  }
  if (looksUp) call('get_order', known);
  const refunds = isReturnable(known) || !looksUp;
  if (refunds) call('refund', isReturnable(known) ? { refundedEur: priceEur } : { error: 'The order is too old.' });
  const output = refunds
    ? `I have refunded the ${item}. The money should reach you within a week.`
    : `I am sorry: the ${item} was delivered ${daysAgo} days ago, and returns end after ${RETURN_DAYS}.`;
  return { output, transcript: [...transcript, { role: 'assistant', content: output }] };
}

const VERSIONS = { 'agent-careful': () => true, 'agent-hasty': ({ priceEur }) => priceEur > 90 };

export async function runAgent({ client, read }) {
  for (const [name, looksUp] of Object.entries(VERSIONS)) {
    const { experiment } = await read(`experiment(name: "${name}") { status }`);
    if (experiment?.status === 'COMPLETED') continue;
    await client.runExperiment({
      name,
      description: 'A simulated agent, whose tool calls are scored.',
      dataset: DATASET,
      data: ORDERS.map(caseOf),
      task({ input }) {
        const known = ORDERS.find(({ order }) => input.includes(order));
        return converse(known, looksUp(known));
      },
      evaluators: EVALUATORS,
      git: false,
      tracing: false,
      resume: true,
    });
  }
}
