CREATE TABLE "rate_allowance" (
    "name" TEXT NOT NULL,
    "full_at" TIMESTAMPTZ(6) NOT NULL,

    CONSTRAINT "rate_allowance_pkey" PRIMARY KEY ("name")
);

CREATE TABLE "provider_call" (
    "id" BIGSERIAL NOT NULL,
    "provider" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "provider_call_pkey" PRIMARY KEY ("id")
);
