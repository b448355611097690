CREATE TABLE "pending_try" (
    "id" TEXT NOT NULL,
    "request" JSON NOT NULL,
    "taken" BOOLEAN NOT NULL DEFAULT false,
    "answer" JSON,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "pending_try_pkey" PRIMARY KEY ("id")
);
