CREATE TYPE "early_stop_status" AS ENUM ('WATCHING', 'STOPPED', 'NOT_STOPPED');

CREATE TABLE "early_stop" (
    "id" SERIAL NOT NULL,
    "experiment_id" INTEGER NOT NULL,
    "baseline_id" INTEGER,
    "scoring_id" INTEGER,
    "run_ids" INTEGER[],
    "policy" TEXT NOT NULL,
    "follows" BOOLEAN NOT NULL,
    "why_no_pass" TEXT,
    "seed" INTEGER NOT NULL,
    "positions" INTEGER[],
    "weights" DOUBLE PRECISION[],
    "unit_lengths" INTEGER[],
    "chosen_units" INTEGER NOT NULL,
    "status" "early_stop_status" NOT NULL DEFAULT 'WATCHING',
    "allowance" INTEGER NOT NULL DEFAULT 0,
    "looked_at" INTEGER NOT NULL DEFAULT 0,
    "counted" INTEGER NOT NULL DEFAULT 0,
    "notes" TEXT[],
    "verdict" JSON,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "closed_at" TIMESTAMPTZ(3),

    CONSTRAINT "early_stop_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "early_stop_experiment_id_fkey" FOREIGN KEY ("experiment_id") REFERENCES "experiment"("id") ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE INDEX "early_stop_experiment_id_idx" ON "early_stop"("experiment_id");

ALTER TABLE "experiment" ADD COLUMN "early_stop_id" INTEGER;
ALTER TABLE "scoring" ADD COLUMN "early_stop_id" INTEGER;
ALTER TABLE "evaluation_run" ADD COLUMN "early_stop_id" INTEGER, ADD COLUMN "not_run" INTEGER NOT NULL DEFAULT 0;
