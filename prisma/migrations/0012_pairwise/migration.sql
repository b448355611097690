ALTER TABLE "evaluation_run" ADD COLUMN "pairwise" BOOLEAN NOT NULL DEFAULT false, ADD COLUMN "baseline_id" INTEGER;

CREATE INDEX "evaluation_run_baseline_id_idx" ON "evaluation_run"("baseline_id");

ALTER TABLE "evaluation_run" ADD CONSTRAINT "evaluation_run_baseline_id_fkey" FOREIGN KEY ("baseline_id") REFERENCES "experiment"("id") ON DELETE SET NULL ON UPDATE CASCADE;

ALTER TABLE "arena" ADD COLUMN "pairwise" JSON;
