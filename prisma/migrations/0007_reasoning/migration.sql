ALTER TABLE "evaluation_run" ADD COLUMN "saw_reasoning" BOOLEAN;

ALTER TABLE "run_evaluation" ADD COLUMN "saw_reasoning" BOOLEAN NOT NULL DEFAULT false;

-- Until now, evaluators were shown reasoning as a part of the output. The runs that may have seen some are marked, so
-- that they are scored again before they are compared with later ones. Marking one too many only costs a scoring.
WITH reasoned AS MATERIALIZED (
  SELECT "id" FROM "experiment" WHERE EXISTS (
    SELECT FROM "output" WHERE "experiment_id" = "experiment"."id" AND (
      "output"."output"::TEXT ~* '[<[◁]/?(seed:)?(think|thinking|thought|reasoning|scratchpad)[]>▷]|_(thought|thinking)\|>|<\|channel\|>|"type": ?"(redacted_)?(thinking|reasoning)|"thought": ?true|"reasoningContent"'
      OR ("output"."output"::TEXT ~ '"role": ?"assistant"' AND "output"."output"::TEXT ~ '"(thinking|reasoning\w*)":')))
), runs AS (
  UPDATE "evaluation_run" SET "saw_reasoning" = true
  WHERE "experiment_id" IN (SELECT "id" FROM reasoned) AND "source" <> 'HUMAN' AND "kind" NOT IN (
    'latency', 'cost', 'token_usage', 'tool_call_success', 'hit_at_k', 'recall_at_k', 'precision_at_k', 'mrr', 'ndcg',
    'context_precision', 'context_recall', 'query_rewrite_faithfulness')
)
UPDATE "run_evaluation" SET "saw_reasoning" = true
WHERE "kind" NOT IN ('macro_f1', 'client')
  AND "scoring_id" IN (SELECT "id" FROM "scoring" WHERE "experiment_id" IN (SELECT "id" FROM reasoned));
