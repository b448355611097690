ALTER TABLE "score" ADD COLUMN "status" "result_status" NOT NULL DEFAULT 'SCORED',
  ADD CONSTRAINT "score_status_check" CHECK (
    "status" = 'SCORED' OR num_nonnulls("current_key", "value", "passed", "judge_model") = 0);

-- Skips and errors move beside the scores, in their order. An interaction's warning and error follow from them.
INSERT INTO "score" ("project_id", "interaction_key", "trace_id", "name", "status", "label", "explanation", "type",
  "source", "content_hash", "created_at")
SELECT "project_id", "key", "trace_id", entry ->> 'name',
  (CASE entry ->> 'status' WHEN 'SKIPPED' THEN 'SKIPPED' ELSE 'ERROR' END)::"result_status",
  CASE entry ->> 'status' WHEN 'UNAVAILABLE' THEN 'unavailable' END, entry ->> 'reason', 'NUMERIC',
  'EVALUATOR', '', COALESCE("scored_at", "created_at")
FROM "live_interaction", json_array_elements("unscored") WITH ORDINALITY AS listed(entry, place)
ORDER BY "id", place;

CREATE TYPE "live_subject" AS ENUM ('INTERACTION', 'TRACE', 'SPAN', 'SESSION');

ALTER TABLE "live_interaction" DROP COLUMN "unscored", DROP COLUMN "score_warning", DROP COLUMN "error_message",
  ADD COLUMN "subject" "live_subject" NOT NULL DEFAULT 'INTERACTION',
  ADD COLUMN "span_id" TEXT, ADD COLUMN "session_id" TEXT;

CREATE INDEX "live_interaction_project_id_session_id_idx" ON "live_interaction"("project_id", "session_id");

ALTER TABLE "audit" ADD COLUMN "run_id" INTEGER;

CREATE INDEX "audit_run_id_idx" ON "audit"("run_id");

ALTER TABLE "audit" ADD CONSTRAINT "audit_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "evaluation_run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "audit_item" ALTER COLUMN "score_id" DROP NOT NULL,
  ADD COLUMN "item_position" INTEGER, ADD COLUMN "trial" INTEGER;
