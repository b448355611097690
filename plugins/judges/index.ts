import answerRelevance from './answer-relevance.ts';
import citationAccuracy from './citation-accuracy.ts';
import { contextPrecision, contextRecall } from './context.ts';
import { conversationConsistency, queryRewriteFaithfulness, resolution } from './conversation.ts';
import correctness from './correctness.ts';
import goalReached from './goal-reached.ts';
import groundedness from './groundedness.ts';
import llmJudge from './llm-judge.ts';
import pairwise from './pairwise.ts';
import policyFollowed from './policy-followed.ts';
import refusal from './refusal.ts';
import trajectoryQuality from './trajectory-quality.ts';

export default [
  groundedness,
  correctness,
  answerRelevance,
  contextPrecision,
  contextRecall,
  citationAccuracy,
  refusal,
  queryRewriteFaithfulness,
  conversationConsistency,
  resolution,
  goalReached,
  trajectoryQuality,
  policyFollowed,
  llmJudge,
  pairwise,
];
