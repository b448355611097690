ALTER TABLE "review" ADD COLUMN "subject" TEXT,
ADD COLUMN "queue_item_id" INTEGER,
ADD COLUMN "answers" JSON,
ADD COLUMN "recorded" JSON,
ADD COLUMN "reviewer_key" TEXT,
ADD COLUMN "settles" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN "counts" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN "edited_at" TIMESTAMPTZ(3),
ADD COLUMN "edited_by" TEXT;

UPDATE "review" SET
  "reviewer_key" = 'name:' || md5(coalesce("reviewer", '')),
  "subject" = CASE
    WHEN "score_id" IS NOT NULL THEN 'score:' || "score_id"
    WHEN "run_id" IS NOT NULL THEN concat_ws(':', 'result', "run_id", "position", "trial")
    WHEN "span_id" IS NOT NULL THEN concat_ws(':', 'span', "trace_id", "span_id")
    ELSE concat_ws(':', 'trace', "trace_id")
  END;

-- Each reviewer's latest verdict is a vote. Where more than half agree, the latest of those reviews counts.
UPDATE "review" SET "counts" = true WHERE "id" IN (
  SELECT DISTINCT ON ("subject") "id"
  FROM (
    SELECT *, count(*) OVER (PARTITION BY "subject", "verdict") * 2 > count(*) OVER (PARTITION BY "subject") AS "wins"
    FROM (
      SELECT DISTINCT ON ("subject", "reviewer_key") "id", "subject", "verdict", "created_at"
      FROM "review" WHERE "verdict" IS NOT NULL
      ORDER BY "subject", "reviewer_key", "created_at" DESC, "id" DESC
    ) "votes"
  ) "tallied"
  WHERE "wins" ORDER BY "subject", "created_at" DESC, "id" DESC
);

ALTER TABLE "review" ALTER COLUMN "subject" SET NOT NULL, ALTER COLUMN "reviewer_key" SET NOT NULL;

DROP INDEX "review_score_id_key";

CREATE UNIQUE INDEX "review_score_id_reviewer_key_settles_key" ON "review"("score_id", "reviewer_key", "settles");

CREATE UNIQUE INDEX "review_queue_item_id_reviewer_key_settles_key" ON "review"("queue_item_id", "reviewer_key", "settles");

CREATE INDEX "review_project_id_subject_idx" ON "review"("project_id", "subject");

CREATE INDEX "review_project_id_reviewer_key_id_idx" ON "review"("project_id", "reviewer_key", "id");
