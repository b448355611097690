import { expect, test } from 'vitest';
import { contractViolation, type TaskType } from '../../src/features/datasets/contracts.ts';
import type { ItemContent } from '../../src/features/datasets/item-draft.ts';

const whole = { place: 'items[0]', input: 'q', expectedOutput: 'a', metadata: { expected_doc_ids: ['d'] } };

test.each<[TaskType | null, ItemContent]>([
  ['RAG_QA', {}],
  ['RAG_QA', { input: { text: 'q' }, expectedOutput: 0 }],
  ['RAG_QA', { expectedOutput: null, metadata: { answerable: false } }],
  ['RAG_CHAT', { input: { question: 'q', history: [{ role: 'assistant', content: 'Hello' }] } }],
  ['CLASSIFICATION', { input: null, metadata: null }],
  [null, { input: null, metadata: null }],
])('%s accepts %j', (type, change) => {
  expect(contractViolation(type, { ...whole, ...change })).toBeUndefined();
});

test.each<[TaskType, ItemContent, string]>([
  ['RAG_QA', { input: ' ' }, 'question is empty'],
  ['RAG_QA', { expectedOutput: null }, 'expected answer is empty'],
  ['RAG_QA', { metadata: null }, 'expected_doc_ids is empty'],
  ['RAG_QA', { metadata: { expected_doc_ids: 'd' } }, 'must be a list of ids'],
  ['RAG_QA', { metadata: { ...whole.metadata, must_contain: [''] } }, 'must be a list of phrases'],
  ['RAG_QA', { metadata: { answerable: 'no' } }, 'true or false'],
  ['RAG_CHAT', {}, 'has no question'],
  [
    'RAG_CHAT',
    { input: { question: 'q', history: [{ role: 'bot', content: 'x' }] } },
    'turn 1 of history needs a role',
  ],
  ['RAG_CHAT', { input: { question: 'q', history: [{ role: 'user', content: '' }] } }, 'has no content'],
  ['RAG_CHAT', { input: { question: 'q' }, metadata: {} }, 'expected_doc_ids is empty'],
])('%s refuses %j', (type, change, cause) => {
  expect(contractViolation(type, { ...whole, ...change })).toContain(cause);
});
