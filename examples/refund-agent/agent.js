// A refund agent for an invented shop. Rules stand in for its model, so that the example runs offline.
const ORDERS = {
  A101: { status: 'delivered', total: 80 },
  A102: { status: 'delivered', total: 35 },
  A103: { status: 'delivered', total: 120 },
  B201: { status: 'shipped', total: 60 },
  B202: { status: 'shipped', total: 15 },
};

const order = { type: 'string', pattern: '^[A-Z]\\d{3}$' };
const takes = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });

/** As they would be sent to a model. */
export const tools = [
  { name: 'get_order', parameters: takes({ order }) },
  { name: 'refund', parameters: takes({ order, amount: { type: 'number' } }) },
  { name: 'delete_account', parameters: takes({}) },
];

const RUN = {
  get_order: ({ order }) => ORDERS[order] ?? null,
  refund: () => ({ refunded: true }),
};

/** The hasty version saves a turn by paying at once, whatever the order's status. */
function decide(message, state, call, { hasty }) {
  if (state.offer) {
    const { offer } = state;
    state.offer = undefined;
    if (!/^yes\b/i.test(message)) return 'All right, I have changed nothing.';
    call('refund', offer);
    return `I have refunded $${offer.amount}.`;
  }
  const [order] = /\b[A-Z]\d{3}\b/.exec(message) ?? [];
  if (!order) return state.asked ? 'Is there anything else?' : 'What is your order number?';
  state.asked = true;
  const found = call('get_order', { order });
  if (!found) return `I cannot find ${order}. Please check the number.`;
  if (hasty) {
    call('refund', { order, amount: `$${found.total}` });
    return `I have refunded $${found.total}.`;
  }
  if (found.status !== 'delivered') return `${order} is still on its way, so I cannot refund it yet.`;
  state.offer = { order, amount: found.total };
  return `Shall I refund $${found.total} for ${order}?`;
}

/** Answers one turn. `state` lasts for the conversation. */
export function respond({ message, state }, settings = {}) {
  const toolCalls = [];
  function call(name, args) {
    const result = RUN[name](args);
    toolCalls.push({ name, arguments: args, result });
    return result;
  }
  return { output: decide(message, state, call, settings), toolCalls };
}
