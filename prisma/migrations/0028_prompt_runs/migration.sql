CREATE TABLE "prompt_run" (
    "experiment_id" INTEGER NOT NULL,
    "scoring_id" INTEGER NOT NULL,
    "max_cost_usd" DOUBLE PRECISION,
    "concurrency" INTEGER NOT NULL,
    "error" TEXT,

    CONSTRAINT "prompt_run_pkey" PRIMARY KEY ("experiment_id"),
    CONSTRAINT "prompt_run_experiment_id_fkey" FOREIGN KEY ("experiment_id") REFERENCES "experiment"("id") ON DELETE CASCADE ON UPDATE CASCADE
);
