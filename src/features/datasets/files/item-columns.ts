/** The usual column names for each field of an item, best match first. docs/files.md lists them. */
export const ITEM_COLUMNS = {
  key: ['item_key item_id', 'id key', 'case_id test_id test_case_id question_id query_id qid'],
  input: ['input question prompt query user_input', 'inputs messages', 'text'],
  expectedOutput: [
    'expected_output expected_answer expected_response expected',
    'reference reference_answer ground_truth gold gold_answer ideal',
    'answer correct_answer target',
    'label',
  ],
  context: ['context'],
  metadata: ['metadata'],
  tags: ['tags'],
  weight: ['weight'],
  evalType: ['eval_type'],
  expectedDocIds: ['expected_doc_ids expected_doc_id expected_document_ids', 'relevant_doc_ids'],
  mustContain: ['must_contain'],
  answerable: ['answerable'],
  shouldRefuse: ['should_refuse expected_refusal'],
  history: ['history chat_history'],
} as const;

export type ItemField = keyof typeof ITEM_COLUMNS;
