ALTER TABLE "output" ADD COLUMN "simulation" JSON;
