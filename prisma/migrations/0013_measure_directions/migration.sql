ALTER TABLE "evaluation_run" ADD COLUMN "better_when" JSON;
