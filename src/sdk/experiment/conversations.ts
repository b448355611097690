// Holds an experiment's conversations: the server plays the user, and the program answers.
import { randomUUID } from 'node:crypto';
import type { Simulation } from '../../plugin/index.ts';
import { attemptTask, errorText, type TaskOutput, withDeadline } from '../../runner/attempt.ts';
import { Dialogue, totalOf } from '../../runner/dialogue.ts';
import { badInput, hasCode } from '../errors.ts';
import { graphql, type ResultOf, type SchemaType } from '../graphql.ts';
import { notice } from '../notice.ts';
import type { Session } from '../session.ts';
import type { TaskItem } from './options.ts';
import type { Conversation, Turn } from './simulated-user.ts';

const NextTurn = graphql(`
  mutation SimulateUserTurn($input: SimulateUserTurnInput!) {
    simulateUserTurn(input: $input) { message endedBy reason halted model modelCalls inputTokens outputTokens costUsd }
  }
`);
const Obstacle = graphql(`
  query SimulationObstacle($id: ID!, $user: SimulatedUserInput) {
    node(id: $id) { __typename ... on Experiment { simulationObstacle(user: $user) } }
  }
`);
const Delete = graphql(`mutation DeleteUnusedExperiment($id: ID!) { deleteExperiment(id: $id) { __typename } }`);

/** The server bounds each call to the model, and a turn may wait long for its provider's rate limit. */
const USER_TIMEOUT_MS = 2 ** 31 - 1;

type UserTurn = Partial<ResultOf<typeof NextTurn>['simulateUserTurn']> & { durationMs: number };
type End = Pick<Simulation, 'endedBy' | 'reason'> & { error?: string };

export class Conversations {
  readonly #session: Session;
  readonly #experimentId: string;
  readonly #task: Conversation;
  readonly #user: SchemaType<'SimulatedUserInput'>;
  /** Set once the user can play no conversation. The rest are then recorded as abandoned, since a missing one scores 0. */
  #haltReason: string | undefined;

  constructor(session: Session, experimentId: string, task: Conversation, maxCostUsd: number | undefined) {
    const { stopWhen: _, ...settings } = task.user;
    this.#session = session;
    this.#experimentId = experimentId;
    this.#task = task;
    this.#user = { ...settings, maxCostUsd: settings.maxCostUsd ?? maxCostUsd };
  }

  /** Throws if a scenario is malformed or no model can play the user. With `isNew`, the experiment is then deleted. */
  async check({ isNew }: { isNew: boolean }): Promise<void> {
    const { api } = this.#session;
    const id = this.#experimentId;
    try {
      const { node } = await api.request(Obstacle, { id, user: this.#user });
      if (node?.__typename === 'Experiment' && node.simulationObstacle) throw badInput(node.simulationObstacle);
    } catch (error) {
      // Left in place, it would be the newest experiment of its name.
      if (isNew) await api.request(Delete, { id }).catch(() => {});
      throw error;
    }
  }

  /** `timeoutMs` is for each answer. Gives nothing for a conversation that was interrupted. */
  async hold(item: TaskItem, timeoutMs: number, signal: AbortSignal): Promise<TaskOutput | undefined> {
    const dialogue = new Dialogue();
    const userTurns: UserTurn[] = [];
    const end = await this.#converse(item, dialogue, userTurns, timeoutMs, signal).catch((error: unknown) =>
      signal.aborted ? undefined : Promise.reject(error),
    );
    if (!end) return undefined;
    const { error, ...ending } = end;
    const simulation: Simulation = {
      ...ending,
      turns: dialogue.length,
      model: userTurns.find(({ model }) => model)?.model ?? undefined,
      modelCalls: totalOf(userTurns, 'modelCalls'),
      inputTokens: totalOf(userTurns, 'inputTokens'),
      outputTokens: totalOf(userTurns, 'outputTokens'),
      costUsd: totalOf(userTurns, 'costUsd'),
      durationMs: totalOf(userTurns, 'durationMs'),
    };
    return { ...dialogue.output(), ...(error !== undefined && { output: undefined, error }), simulation };
  }

  async #converse(
    item: TaskItem,
    dialogue: Dialogue,
    userTurns: UserTurn[],
    timeoutMs: number,
    signal: AbortSignal,
  ): Promise<End | undefined> {
    if (this.#haltReason !== undefined) return { endedBy: 'USER_FAILED', reason: this.#haltReason };
    const { respond, user } = this.#task;
    const { input: _, ...known } = item;
    const shared = { ...known, conversationId: randomUUID(), state: {} };
    for (;;) {
      const userTurn = await this.#askUser(item, dialogue, signal);
      userTurns.push(userTurn);
      const { message, endedBy, reason } = userTurn;
      if (message == null) return { endedBy: endedBy ?? 'USER_FAILED', reason: reason ?? undefined };

      const messages = [...structuredClone(dialogue.messages), { role: 'user', content: message }];
      const turn: Turn<unknown> = { ...shared, turn: dialogue.length + 1, message, messages };
      const result = await attemptTask((signalOf) => respond(turn, { signal: signalOf() }), timeoutMs, signal);
      if (!result) return undefined;
      const error = dialogue.add(message, result);
      if (error !== undefined) return { endedBy: 'APPLICATION_FAILED', error };

      try {
        const stops = () => user.stopWhen?.({ ...turn, messages: structuredClone(dialogue.messages) });
        if (user.stopWhen && (await withDeadline(stops, timeoutMs, signal))) return { endedBy: 'STOP_CONDITION' };
      } catch (thrown) {
        signal.throwIfAborted();
        return { endedBy: 'USER_FAILED', reason: `stopWhen failed: ${errorText(thrown)}` };
      }
    }
  }

  async #askUser({ key, trial }: TaskItem, { exchanges }: Dialogue, signal: AbortSignal): Promise<UserTurn> {
    const input = { experimentId: this.#experimentId, itemKey: key, trial, exchanges, user: this.#user };
    const started = performance.now();
    const ask = () => this.#session.api.request(NextTurn, { input }, { repeatable: true });
    try {
      const turn = (await withDeadline(ask, USER_TIMEOUT_MS, signal)).simulateUserTurn;
      if (turn.halted && this.#haltReason === undefined) {
        this.#haltReason = turn.reason ?? '';
        notice(`warning: The simulated user has stopped, and the remaining items are not run. ${this.#haltReason}`);
      }
      return { ...turn, durationMs: performance.now() - started };
    } catch (error) {
      // A conversation that has grown too large to send says nothing about the others.
      if (!hasCode(error, 'BAD_USER_INPUT', 'BAD_REQUEST', 'LIMIT_EXCEEDED')) throw error;
      return { reason: error.message, durationMs: performance.now() - started };
    }
  }
}
