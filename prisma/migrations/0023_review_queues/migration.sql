CREATE TABLE "review_lease" (
    "project_id" INTEGER NOT NULL,
    "subject" TEXT NOT NULL,
    "holder" TEXT NOT NULL,
    "skipped" BOOLEAN NOT NULL DEFAULT false,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "review_lease_pkey" PRIMARY KEY ("project_id", "subject", "holder"),
    CONSTRAINT "review_lease_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE TYPE "queue_subject" AS ENUM ('TRACE', 'SPAN', 'SESSION', 'RESULT', 'PAIR');

CREATE TABLE "review_queue" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "instructions" TEXT,
    "subject" "queue_subject" NOT NULL,
    "questions" JSON NOT NULL,
    "reviews_per_item" INTEGER NOT NULL DEFAULT 1,
    "blind" BOOLEAN NOT NULL DEFAULT false,
    "seed" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "review_queue_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "review_queue_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE UNIQUE INDEX "review_queue_project_id_name_key" ON "review_queue"("project_id", "name");

CREATE TABLE "review_queue_item" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "queue_id" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "trace_id" TEXT,
    "span_id" TEXT,
    "session_id" TEXT,
    "experiment_id" INTEGER,
    "baseline_id" INTEGER,
    "run_id" INTEGER,
    "position" INTEGER,
    "trial" INTEGER,
    "case_key" TEXT,
    "swapped" BOOLEAN NOT NULL,
    "excerpt" TEXT NOT NULL,
    "copy" JSON NOT NULL,
    "verdicts" JSONB NOT NULL DEFAULT '{}',
    "review_count" INTEGER NOT NULL DEFAULT 0,
    "disagreed" BOOLEAN NOT NULL DEFAULT false,
    "disputed" BOOLEAN NOT NULL DEFAULT false,
    "settled" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "review_queue_item_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "review_queue_item_queue_id_fkey" FOREIGN KEY ("queue_id") REFERENCES "review_queue"("id") ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE UNIQUE INDEX "review_queue_item_queue_id_key_key" ON "review_queue_item"("queue_id", "key");

CREATE INDEX "review_queue_item_queue_id_id_idx" ON "review_queue_item"("queue_id", "id");

ALTER TABLE "review" ADD CONSTRAINT "review_queue_item_id_fkey" FOREIGN KEY ("queue_item_id") REFERENCES "review_queue_item"("id") ON DELETE CASCADE ON UPDATE CASCADE;
