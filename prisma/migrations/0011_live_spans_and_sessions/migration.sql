ALTER TABLE "live_rule"
    ADD COLUMN "subject" "live_subject" NOT NULL DEFAULT 'TRACE',
    ADD COLUMN "span_filter" JSON,
    ADD COLUMN "quiet_seconds" INTEGER;

ALTER TABLE "live_interaction" ADD COLUMN "fingerprint" TEXT;

ALTER TABLE "trace" ADD COLUMN "session_incomplete" BOOLEAN NOT NULL DEFAULT false;

CREATE TABLE "waiting_session" (
    "project_id" INTEGER NOT NULL,
    "session_id" TEXT NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "waiting_session_pkey" PRIMARY KEY ("project_id","session_id")
);

CREATE INDEX "waiting_session_due_at_idx" ON "waiting_session"("due_at");

ALTER TABLE "waiting_session" ADD CONSTRAINT "waiting_session_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;
