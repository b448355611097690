ALTER TABLE "scoring" ADD COLUMN "shared_account" TEXT, ADD COLUMN "last_output_at" TIMESTAMPTZ(3);

CREATE INDEX "scoring_last_output_at_idx" ON "scoring"("last_output_at");

ALTER TABLE "evaluation_run" ADD COLUMN "parts" JSON;

ALTER TABLE "arena" ADD COLUMN "scored_round" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "lease_holder" TEXT, ADD COLUMN "leased_until" TIMESTAMPTZ(3);

CREATE TABLE "spend_account" (
    "project_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "cost_usd" DOUBLE PRECISION NOT NULL,
    "unpriced_calls" INTEGER NOT NULL,

    CONSTRAINT "spend_account_pkey" PRIMARY KEY ("project_id","name")
);

ALTER TABLE "spend_account" ADD CONSTRAINT "spend_account_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Work that can still go on keeps what it has spent: scorings under way, and any arena, which may be resumed.
INSERT INTO "spend_account"
SELECT "scoring"."project_id", 'scoring ' || "scoring"."id", SUM(run."cost_usd"), SUM(run."unpriced_calls")
FROM "scoring" JOIN "evaluation_run" run ON run."scoring_id" = "scoring"."id"
WHERE "scoring"."status" IN ('QUEUED', 'RUNNING') GROUP BY "scoring"."id";

WITH entry AS (
  SELECT "arena"."project_id", 'arena ' || "arena"."id" AS account, "key",
    (SELECT COALESCE(SUM("cost_usd"), 0) FROM "output" WHERE "experiment_id" = "arena_entry"."experiment_id") AS own_usd,
    (SELECT COALESCE(SUM(("metadata" -> 'judge_cost_usd')::TEXT::FLOAT8), 0) FROM "evaluation_result"
     WHERE json_typeof("metadata" -> 'judge_cost_usd') = 'number' AND "run_id" = (
       SELECT MAX("id") FROM "evaluation_run"
       WHERE "experiment_id" = "arena_entry"."experiment_id" AND "name" = 'accuracy' AND "source" = 'CLIENT')) AS judge_usd
  FROM "arena" JOIN "arena_entry" ON "arena_id" = "arena"."id"
)
INSERT INTO "spend_account"
SELECT "project_id", account || ' ' || "key", own_usd, 0 FROM entry
UNION ALL
SELECT "project_id", account, SUM(own_usd + judge_usd), 0 FROM entry GROUP BY "project_id", account;
