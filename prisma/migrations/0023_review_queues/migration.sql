CREATE TABLE "review_lease" (
    "project_id" INTEGER NOT NULL,
    "subject" TEXT NOT NULL,
    "holder" TEXT NOT NULL,
    "skipped" BOOLEAN NOT NULL DEFAULT false,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "review_lease_pkey" PRIMARY KEY ("project_id", "subject", "holder"),
    CONSTRAINT "review_lease_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE
);
