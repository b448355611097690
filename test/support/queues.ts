import { newTraceId, send, span } from './traces.ts';

const ADDITION = '{ matched added alreadyThere leftOut { reason count example } }';

/** A review queue, used through the API as one caller. */
export class Queue {
  static async create(project, subject, settings = {}) {
    const input = { projectId: project.id, name: 'queue', subject, ...settings };
    return new Queue(project.api, (await project.api.mutate('createReviewQueue', input)).id);
  }

  constructor(api, id, reviewer?) {
    Object.assign(this, { api, id, reviewer });
  }

  /** As somebody who types this name, or as a signed-in client. */
  as(who) {
    return typeof who === 'string' ? new Queue(this.api, this.id, who) : new Queue(who, this.id);
  }

  read(selection) {
    return this.api.node(this.id, selection);
  }

  update(settings) {
    return this.api.mutate('updateReviewQueue', { id: this.id, ...settings });
  }

  add(selection) {
    return this.api.mutate('addToReviewQueue', { queueId: this.id, ...selection }, ADDITION);
  }

  async items(selection = '', filter = '{}') {
    return (await this.read(`items(first: 1000, filter: ${filter}) { nodes { id excerpt ${selection} } }`)).items.nodes;
  }

  /** The items' ids by their excerpts. */
  async ids() {
    return Object.fromEntries((await this.items()).map(({ id, excerpt }) => [excerpt, id]));
  }

  async take(fields = {}) {
    const input = { queueId: this.id, reviewer: this.reviewer, ...fields };
    return (await this.api.mutate('takeQueueItem', input, '{ item { id } }'))?.item.id ?? null;
  }

  onItem(mutation, itemId, fields = {}, selection = '{ id }') {
    return this.api.mutate(mutation, { itemId, reviewer: this.reviewer, ...fields }, selection);
  }

  review(itemId, answers) {
    return this.onItem('reviewQueueItem', itemId, { answers }, '{ id answers }');
  }

  settle(itemId, answers) {
    return this.onItem('settleQueueItem', itemId, { answers });
  }
}

/** Sends a trace for each question, whose answer is "Answer to" it. Gives their ids. */
export async function sendQuestions(project, questions, attributes = () => ({})) {
  const spans = questions.map((question, at) =>
    span(
      newTraceId(),
      1,
      0,
      { 'input.value': question, 'output.value': `Answer to ${question}`, ...attributes(at) },
      { at },
    ),
  );
  await send(project, ...spans);
  return spans.map(({ traceId }) => traceId);
}
