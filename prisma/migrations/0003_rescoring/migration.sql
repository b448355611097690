ALTER TABLE "scoring" ADD COLUMN "for_comparison" BOOLEAN NOT NULL DEFAULT false;

ALTER TABLE "evaluation_run" ADD COLUMN "for_comparison" BOOLEAN NOT NULL DEFAULT false;

ALTER TABLE "run_evaluation" ADD COLUMN "run_ids" INTEGER[] DEFAULT ARRAY[]::INTEGER[], ADD COLUMN "figures" JSONB;

-- A run evaluator read the latest completed run of each metric at the time when its scoring ended.
UPDATE "run_evaluation" evaluation SET "run_ids" = ARRAY(
  SELECT DISTINCT ON (run."name") run."id"
  FROM "scoring" JOIN "evaluation_run" run USING ("experiment_id")
  WHERE "scoring"."id" = evaluation."scoring_id" AND run."status" = 'COMPLETED' AND run."skip_reason" IS NULL
    AND (run."scoring_id" = "scoring"."id" OR COALESCE(run."finished_at", run."created_at") <= "scoring"."finished_at")
  ORDER BY run."name", run."id" DESC
) WHERE evaluation."status" = 'COMPLETED';
