import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import type { ItemDraft } from './item-draft.ts';

export type TaskType = 'RAG_QA' | 'RAG_CHAT' | 'CLASSIFICATION' | 'AGENT_TOOLS' | 'GENERIC';

export interface FieldHint {
  field: string;
  required: boolean;
  hint: string;
}

export interface TaskTypeInfo {
  description: string;
  fieldHints: FieldHint[];
  recommendedEvaluators: string[];
}

const required = (field: string, hint: string): FieldHint => ({ field, required: true, hint });
const optional = (field: string, hint: string): FieldHint => ({ field, required: false, hint });

const RAG_HINTS = [
  required('expectedOutput', 'A correct answer. An unanswerable item may leave it out.'),
  required('metadata.expected_doc_ids', 'Ids of the documents that hold the answer. An unanswerable item needs none.'),
  optional('metadata.must_contain', 'Phrases that the answer has to include.'),
  optional('metadata.answerable', 'False when the application should decline to answer.'),
];
const RAG_EVALUATORS = [
  'hit_at_k',
  'recall_at_k',
  'mrr',
  'ndcg',
  'context_precision',
  'must_contain',
  'groundedness',
  'correctness',
  'latency',
];

export const TASK_TYPES: Record<TaskType, TaskTypeInfo> = {
  RAG_QA: {
    description: 'Single questions answered from retrieved documents. Items are checked when written.',
    fieldHints: [required('input', 'The question.'), ...RAG_HINTS],
    recommendedEvaluators: RAG_EVALUATORS,
  },
  RAG_CHAT: {
    description: 'The last turn of a conversation, answered from retrieved documents. Items are checked when written.',
    fieldHints: [
      required('input.question', 'What the user said last.'),
      optional('input.history', 'The earlier turns, each with a role (user, assistant or system) and content.'),
      ...RAG_HINTS,
    ],
    recommendedEvaluators: [...RAG_EVALUATORS, 'query_rewrite_faithfulness', 'conversation_consistency', 'resolution'],
  },
  CLASSIFICATION: {
    description: 'Inputs that each belong under one label.',
    fieldHints: [optional('input', 'What is to be classified.'), optional('expectedOutput', 'The right label.')],
    recommendedEvaluators: ['classification', 'macro_f1', 'exact_match'],
  },
  AGENT_TOOLS: {
    description: 'Tasks that an agent carries out by calling tools.',
    fieldHints: [optional('input', 'The task.'), optional('expectedOutput', 'The result that the agent should reach.')],
    recommendedEvaluators: ['tool_call_success', 'json_match', 'latency', 'cost'],
  },
  GENERIC: {
    description: 'Any input, with or without an expected output.',
    fieldHints: [
      optional('input', 'What the application is given: text or any JSON.'),
      optional('expectedOutput', 'What it should return.'),
      optional('context', 'Anything else that the application or an evaluator needs.'),
    ],
    recommendedEvaluators: ['exact_match', 'contains', 'levenshtein', 'semantic', 'llm_judge'],
  },
};

const ROLES: Json[] = ['user', 'assistant', 'system'];

const isText = (value: Json | undefined): boolean => typeof value === 'string' && value.trim() !== '';
const isBlank = (value: Json | undefined): boolean =>
  value === undefined || value === null || (typeof value === 'string' && !isText(value));
const isNameList = (value: Json): value is Json[] =>
  Array.isArray(value) && value.every((entry) => isText(entry) || typeof entry === 'number');

function chatViolation(input: Json | undefined): string | undefined {
  if (!isObject(input) || !isText(input.question)) {
    return 'the input has no question. A rag_chat input looks like {"history": [], "question": "…"}.';
  }
  const history = input.history ?? [];
  if (!Array.isArray(history)) return 'history must be a list of turns, as in [{"role": "user", "content": "…"}].';
  for (const [index, turn] of history.entries()) {
    if (!isObject(turn) || !ROLES.includes(turn.role ?? null)) {
      return `turn ${index + 1} of history needs a role of "user", "assistant" or "system".`;
    }
    if (!isText(turn.content)) return `turn ${index + 1} of history has no content. Give its text, or remove the turn.`;
  }
  return undefined;
}

export const isGrades = (value: Json | undefined): value is JsonObject =>
  isObject(value) && Object.values(value).every((grade) => typeof grade === 'number');

function answerViolation(type: string, { expectedOutput, metadata }: ItemDraft): string | undefined {
  const given = metadata?.expected_doc_ids ?? [];
  const ids = isGrades(given) ? Object.keys(given) : given;
  const answerable = metadata?.answerable ?? true;
  if (typeof answerable !== 'boolean') return 'metadata.answerable must be true or false.';
  if (!isNameList(ids))
    return 'metadata.expected_doc_ids must be a list of ids, as in ["doc-1", "doc-2"], or their grades, as in {"doc-1": 3}.';
  if (!isNameList(metadata?.must_contain ?? []))
    return 'metadata.must_contain must be a list of phrases, as in ["30 days"].';
  if (!answerable) return undefined;
  if (isBlank(expectedOutput)) {
    return `the expected answer is empty. A ${type} item needs one, unless answerable is false.`;
  }
  if (ids.length === 0) {
    return `expected_doc_ids is empty. A ${type} item needs at least one id, as in "doc-1|doc-2" in a file or a list in metadata, unless answerable is false.`;
  }
  return undefined;
}

/** Why the item does not fit its dataset's task type, if it does not. Only the RAG types have a contract. */
export function contractViolation(taskType: TaskType | null, item: ItemDraft): string | undefined {
  if (taskType === 'RAG_CHAT') return chatViolation(item.input) ?? answerViolation('rag_chat', item);
  if (taskType !== 'RAG_QA') return undefined;
  return isBlank(item.input)
    ? 'the question is empty. A rag_qa item needs one as its input.'
    : answerViolation('rag_qa', item);
}
