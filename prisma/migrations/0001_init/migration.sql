-- CreateSchema
CREATE SCHEMA IF NOT EXISTS "public";

-- CreateEnum
CREATE TYPE "task_type" AS ENUM ('RAG_QA', 'RAG_CHAT', 'CLASSIFICATION', 'AGENT_TOOLS', 'GENERIC');

-- CreateEnum
CREATE TYPE "experiment_status" AS ENUM ('CREATED', 'RUNNING', 'COMPLETED', 'FAILED', 'CANCELLED');

-- CreateEnum
CREATE TYPE "scoring_status" AS ENUM ('QUEUED', 'RUNNING', 'COMPLETED', 'FAILED', 'CANCELLED');

-- CreateEnum
CREATE TYPE "run_source" AS ENUM ('SERVER', 'CLIENT', 'HUMAN');

-- CreateEnum
CREATE TYPE "result_status" AS ENUM ('SCORED', 'SKIPPED', 'ERROR');

-- CreateEnum
CREATE TYPE "score_type" AS ENUM ('NUMERIC', 'BOOLEAN', 'CATEGORICAL', 'TEXT');

-- CreateEnum
CREATE TYPE "score_source" AS ENUM ('API', 'HUMAN', 'EVALUATOR');

-- CreateEnum
CREATE TYPE "span_status" AS ENUM ('UNSET', 'OK', 'ERROR');

-- CreateEnum
CREATE TYPE "span_kind" AS ENUM ('SPAN', 'LLM', 'EMBEDDING', 'CHAIN', 'RETRIEVER', 'RERANKER', 'TOOL', 'AGENT', 'GUARDRAIL', 'EVALUATOR', 'PROMPT');

-- CreateEnum
CREATE TYPE "binding_status" AS ENUM ('PENDING', 'BOUND', 'FAILED');

-- CreateEnum
CREATE TYPE "judge_status" AS ENUM ('PENDING', 'RUNNING', 'SCORED', 'ERROR');

-- CreateEnum
CREATE TYPE "review_verdict" AS ENUM ('AGREE', 'DISAGREE');

-- CreateEnum
CREATE TYPE "delivery_status" AS ENUM ('PENDING', 'DELIVERED', 'FAILED');

-- CreateEnum
CREATE TYPE "arena_status" AS ENUM ('RUNNING', 'COMPLETED', 'STOPPED');

-- CreateTable
CREATE TABLE "instance" (
    "id" INTEGER NOT NULL,
    "link_secret" TEXT NOT NULL,
    "keys_required" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "instance_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "worker" (
    "id" TEXT NOT NULL,
    "abilities" TEXT[],
    "seen_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "worker_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "project" (
    "id" SERIAL NOT NULL,
    "slug" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "project_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "api_key" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER,
    "name" TEXT NOT NULL,
    "prefix" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "scopes" TEXT[],
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "last_used_at" TIMESTAMPTZ(3),
    "revoked_at" TIMESTAMPTZ(3),

    CONSTRAINT "api_key_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "dataset" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT,
    "metadata" JSON,
    "task_type" "task_type",
    "latest_version" INTEGER NOT NULL DEFAULT 1,
    "remote_url" TEXT,
    "remote_payload" JSON,
    "remote_secret" TEXT,
    "last_position" INTEGER NOT NULL DEFAULT 0,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "dataset_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "dataset_version" (
    "dataset_id" INTEGER NOT NULL,
    "number" INTEGER NOT NULL,
    "item_count" INTEGER NOT NULL DEFAULT 0,
    "frozen_at" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "dataset_version_pkey" PRIMARY KEY ("dataset_id","number")
);

-- CreateTable
CREATE TABLE "item_revision" (
    "dataset_id" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "since" INTEGER NOT NULL,
    "until" INTEGER NOT NULL DEFAULT 2147483647,
    "key" TEXT NOT NULL,
    "archived" BOOLEAN NOT NULL DEFAULT false,
    "input" JSON,
    "expected_output" JSON,
    "context" JSON,
    "metadata" JSON,
    "tags" TEXT[],
    "weight" DOUBLE PRECISION NOT NULL DEFAULT 1,
    "eval_type" TEXT,
    "source" JSON,
    "content_hash" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "item_revision_pkey" PRIMARY KEY ("dataset_id","position","since")
);

-- CreateTable
CREATE TABLE "evaluator" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "description" TEXT,
    "kind" TEXT NOT NULL,
    "config" JSON NOT NULL,
    "threshold" DOUBLE PRECISION,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "evaluator_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "metrics_set" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "description" TEXT,
    "is_project_default" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "metrics_set_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "metrics_set_entry" (
    "metrics_set_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "config" JSON NOT NULL,
    "threshold" DOUBLE PRECISION,
    "enabled" BOOLEAN NOT NULL DEFAULT true,
    "evaluator_id" INTEGER,
    "is_default" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "metrics_set_entry_pkey" PRIMARY KEY ("metrics_set_id","name")
);

-- CreateTable
CREATE TABLE "app_config" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "description" TEXT,
    "prompt" JSON NOT NULL,
    "model" JSON NOT NULL,
    "retrieval" JSON NOT NULL,
    "content_hash" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "app_config_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "app_config_alias" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "app_config_id" INTEGER NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "app_config_alias_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "experiment" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "dataset_id" INTEGER NOT NULL,
    "dataset_version_number" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT,
    "metadata" JSON,
    "status" "experiment_status" NOT NULL DEFAULT 'CREATED',
    "trials" INTEGER NOT NULL DEFAULT 1,
    "item_count" INTEGER NOT NULL,
    "output_count" INTEGER NOT NULL DEFAULT 0,
    "failed_output_count" INTEGER NOT NULL DEFAULT 0,
    "usage" JSON,
    "baseline_id" INTEGER,
    "metrics_set_id" INTEGER,
    "app_config_id" INTEGER,
    "model_config" JSON,
    "parameters" JSON NOT NULL DEFAULT '{}',
    "run_key" TEXT,
    "version_label" TEXT,
    "git_commit" TEXT,
    "git_branch" TEXT,
    "git_dirty" BOOLEAN,
    "git_remote_url" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "experiment_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "experiment_metric" (
    "experiment_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "value" DOUBLE PRECISION NOT NULL,
    "computed_by" TEXT,

    CONSTRAINT "experiment_metric_pkey" PRIMARY KEY ("experiment_id","name")
);

-- CreateTable
CREATE TABLE "experiment_alias" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "experiment_id" INTEGER NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "experiment_alias_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "experiment_alias_move" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "alias" TEXT NOT NULL,
    "experiment_id" INTEGER,
    "experiment_name" TEXT,
    "previous_name" TEXT,
    "note" TEXT,
    "moved_by" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "experiment_alias_move_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "experiment_item" (
    "experiment_id" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "since" INTEGER NOT NULL,
    "weight" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "experiment_item_pkey" PRIMARY KEY ("experiment_id","position")
);

-- CreateTable
CREATE TABLE "output" (
    "experiment_id" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "trial" INTEGER NOT NULL,
    "output" JSON,
    "documents" JSON,
    "tool_calls" JSON,
    "latency_ms" DOUBLE PRECISION,
    "input_tokens" INTEGER,
    "output_tokens" INTEGER,
    "total_tokens" INTEGER,
    "cost_usd" DOUBLE PRECISION,
    "attempts" INTEGER,
    "error" TEXT,
    "metadata" JSON,
    "trace_id" TEXT,
    "span_id" TEXT,
    "failed" BOOLEAN NOT NULL,
    "recorded_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "output_pkey" PRIMARY KEY ("experiment_id","position","trial")
);

-- CreateTable
CREATE TABLE "scoring" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "experiment_id" INTEGER NOT NULL,
    "metrics_set_id" INTEGER,
    "status" "scoring_status" NOT NULL DEFAULT 'QUEUED',
    "total" INTEGER NOT NULL,
    "done" INTEGER NOT NULL DEFAULT 0,
    "max_cost_usd" DOUBLE PRECISION,
    "fresh_since" TIMESTAMPTZ(3),
    "error" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "started_at" TIMESTAMPTZ(3),
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "scoring_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "evaluation_run" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "experiment_id" INTEGER NOT NULL,
    "scoring_id" INTEGER,
    "evaluator_id" INTEGER,
    "name" TEXT NOT NULL,
    "source" "run_source" NOT NULL DEFAULT 'SERVER',
    "kind" TEXT NOT NULL,
    "plugin_version" TEXT,
    "source_hash" TEXT,
    "built_in" BOOLEAN NOT NULL DEFAULT false,
    "uses" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "judge_model" TEXT,
    "embedding_model" TEXT,
    "prompt_version" TEXT,
    "retry_of_id" INTEGER,
    "config" JSON NOT NULL,
    "threshold" DOUBLE PRECISION,
    "status" "scoring_status" NOT NULL DEFAULT 'QUEUED',
    "error" TEXT,
    "skip_reason" TEXT,
    "stale" BOOLEAN NOT NULL DEFAULT false,
    "total" INTEGER NOT NULL,
    "scored" INTEGER NOT NULL DEFAULT 0,
    "skipped" INTEGER NOT NULL DEFAULT 0,
    "errors" INTEGER NOT NULL DEFAULT 0,
    "missing" INTEGER NOT NULL DEFAULT 0,
    "mean" DOUBLE PRECISION,
    "pass_rate" DOUBLE PRECISION,
    "statistics" JSONB,
    "model_calls" INTEGER NOT NULL DEFAULT 0,
    "cached_calls" INTEGER NOT NULL DEFAULT 0,
    "unpriced_calls" INTEGER NOT NULL DEFAULT 0,
    "input_tokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "output_tokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "cost_usd" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "started_at" TIMESTAMPTZ(3),
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "evaluation_run_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "run_evaluation" (
    "scoring_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "plugin_version" TEXT NOT NULL,
    "source_hash" TEXT NOT NULL,
    "config" JSON NOT NULL,
    "status" "scoring_status" NOT NULL DEFAULT 'QUEUED',
    "error" TEXT,
    "skip_reason" TEXT,

    CONSTRAINT "run_evaluation_pkey" PRIMARY KEY ("scoring_id","name")
);

-- CreateTable
CREATE TABLE "model_response" (
    "project_id" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "response" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "model_response_pkey" PRIMARY KEY ("project_id","key")
);

-- CreateTable
CREATE TABLE "evaluation_result" (
    "run_id" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "trial" INTEGER NOT NULL,
    "status" "result_status" NOT NULL,
    "score" DOUBLE PRECISION,
    "duration_ms" REAL,
    "passed" BOOLEAN,
    "missing" BOOLEAN NOT NULL DEFAULT false,
    "outdated" BOOLEAN NOT NULL DEFAULT false,
    "label" TEXT,
    "explanation" TEXT,
    "metrics" JSON,
    "metadata" JSON,

    CONSTRAINT "evaluation_result_pkey" PRIMARY KEY ("run_id","position","trial")
);

-- CreateTable
CREATE TABLE "release_policy" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "description" TEXT,
    "source" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "release_policy_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "release_decision" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "experiment_id" INTEGER NOT NULL,
    "baseline_id" INTEGER,
    "policy_id" INTEGER,
    "policy_source" TEXT NOT NULL,
    "passed" BOOLEAN NOT NULL,
    "headline" TEXT NOT NULL,
    "evidence" JSON NOT NULL,
    "promoted_alias" TEXT,
    "note" TEXT,
    "decided_by" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "release_decision_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "score" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "current_key" TEXT,
    "external_id" TEXT,
    "trace_id" TEXT,
    "span_id" TEXT,
    "interaction_key" TEXT,
    "run_key" TEXT,
    "session_id" TEXT,
    "name" TEXT NOT NULL,
    "type" "score_type" NOT NULL,
    "value" DOUBLE PRECISION,
    "label" TEXT,
    "passed" BOOLEAN,
    "explanation" TEXT,
    "metadata" JSON,
    "source" "score_source" NOT NULL,
    "author" TEXT,
    "kind" TEXT,
    "judge_model" TEXT,
    "prompt_version" TEXT,
    "cost_usd" DOUBLE PRECISION,
    "content_hash" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "score_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "trace" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "trace_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "status" "span_status" NOT NULL,
    "start_time" TIMESTAMPTZ(3) NOT NULL,
    "duration_ms" DOUBLE PRECISION NOT NULL,
    "span_count" INTEGER NOT NULL,
    "root_span_id" TEXT,
    "input_span_id" TEXT,
    "output_span_id" TEXT,
    "documents_span_id" TEXT,
    "environment" TEXT,
    "release" TEXT,
    "user_id" TEXT,
    "session_id" TEXT,
    "tags" TEXT[],
    "metadata" JSON,
    "model_calls" INTEGER NOT NULL,
    "unpriced_calls" INTEGER NOT NULL,
    "input_tokens" INTEGER,
    "output_tokens" INTEGER,
    "cost_usd" DOUBLE PRECISION,
    "requests" JSON,
    "binding_status" "binding_status",
    "binding_error" TEXT,
    "experiment_id" INTEGER,
    "live_note" TEXT,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "trace_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "span" (
    "trace_row_id" INTEGER NOT NULL,
    "span_id" TEXT NOT NULL,
    "parent_span_id" TEXT,
    "name" TEXT NOT NULL,
    "kind" "span_kind" NOT NULL,
    "status" "span_status" NOT NULL,
    "start_ms" DOUBLE PRECISION NOT NULL,
    "duration_ms" DOUBLE PRECISION NOT NULL,
    "model" TEXT,
    "input_tokens" INTEGER,
    "output_tokens" INTEGER,
    "cost_usd" DOUBLE PRECISION,
    "facts" JSON NOT NULL,
    "status_message" TEXT,
    "attributes" JSON NOT NULL,
    "resource" JSON NOT NULL,
    "events" JSON NOT NULL,

    CONSTRAINT "span_pkey" PRIMARY KEY ("trace_row_id","span_id")
);

-- CreateTable
CREATE TABLE "live_rule" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "filter" JSON NOT NULL,
    "sampling_rate" DOUBLE PRECISION NOT NULL,
    "metrics_set_id" INTEGER,
    "enabled" BOOLEAN NOT NULL DEFAULT true,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "live_rule_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "live_interaction" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "external_id" TEXT,
    "question" TEXT NOT NULL,
    "answer" TEXT NOT NULL,
    "tool_calls" JSON,
    "history" JSON,
    "documents" JSON,
    "metadata" JSON,
    "trace_id" TEXT,
    "metrics_set_id" INTEGER,
    "judge_status" "judge_status" NOT NULL DEFAULT 'PENDING',
    "round" INTEGER NOT NULL DEFAULT 1,
    "score_warning" TEXT,
    "error_message" TEXT,
    "unscored" JSON NOT NULL DEFAULT '[]',
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "scored_at" TIMESTAMPTZ(3),
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "live_interaction_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "review" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "score_id" INTEGER,
    "trace_id" TEXT,
    "span_id" TEXT,
    "run_id" INTEGER,
    "position" INTEGER,
    "trial" INTEGER,
    "verdict" "review_verdict",
    "corrected_explanation" TEXT,
    "label" TEXT,
    "score" DOUBLE PRECISION,
    "comment" TEXT,
    "reviewer" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "review_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "audit" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "judge_model" TEXT NOT NULL,
    "prompt_version" TEXT NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "population" INTEGER NOT NULL,
    "population_passed" INTEGER NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "audit_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "audit_item" (
    "audit_id" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "score_id" INTEGER NOT NULL,

    CONSTRAINT "audit_item_pkey" PRIMARY KEY ("audit_id","position")
);

-- CreateTable
CREATE TABLE "media" (
    "project_id" INTEGER NOT NULL,
    "media_id" TEXT NOT NULL,
    "content_type" TEXT NOT NULL,
    "content_length" INTEGER NOT NULL,
    "content" BYTEA NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "media_pkey" PRIMARY KEY ("project_id","media_id")
);

-- CreateTable
CREATE TABLE "remote_trigger" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "dataset_id" INTEGER NOT NULL,
    "url" TEXT NOT NULL,
    "body" JSON NOT NULL,
    "status" "delivery_status" NOT NULL DEFAULT 'PENDING',
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "response_status" INTEGER,
    "error" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "remote_trigger_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "run_item" (
    "project_id" INTEGER NOT NULL,
    "trace_id" TEXT NOT NULL,
    "span_id" TEXT NOT NULL,
    "experiment_id" INTEGER NOT NULL,
    "item_key" TEXT NOT NULL,
    "trial" INTEGER NOT NULL,
    "recorded" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "run_item_pkey" PRIMARY KEY ("project_id","trace_id","span_id","experiment_id")
);

-- CreateTable
CREATE TABLE "arena" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "dataset_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "label" TEXT,
    "description" TEXT,
    "status" "arena_status" NOT NULL DEFAULT 'RUNNING',
    "stop_reason" TEXT,
    "version" TEXT NOT NULL,
    "config" JSON NOT NULL,
    "criteria" JSON NOT NULL,
    "plan" JSON,
    "round" INTEGER NOT NULL DEFAULT 1,
    "measures" JSON,
    "ranking" JSON,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "arena_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "arena_entry" (
    "arena_id" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "experiment_id" INTEGER NOT NULL,
    "model" TEXT NOT NULL,
    "provider" TEXT,
    "label" TEXT,
    "card" JSON,
    "stop_reason" TEXT,

    CONSTRAINT "arena_entry_pkey" PRIMARY KEY ("arena_id","key")
);

-- CreateIndex
CREATE UNIQUE INDEX "project_slug_key" ON "project"("slug");

-- CreateIndex
CREATE UNIQUE INDEX "api_key_hash_key" ON "api_key"("hash");

-- CreateIndex
CREATE INDEX "api_key_project_id_idx" ON "api_key"("project_id");

-- CreateIndex
CREATE UNIQUE INDEX "dataset_project_id_name_key" ON "dataset"("project_id", "name");

-- CreateIndex
CREATE UNIQUE INDEX "item_revision_dataset_id_key_until_key" ON "item_revision"("dataset_id", "key", "until");

-- CreateIndex
CREATE UNIQUE INDEX "evaluator_project_id_name_version_key" ON "evaluator"("project_id", "name", "version");

-- CreateIndex
CREATE UNIQUE INDEX "metrics_set_project_id_name_version_key" ON "metrics_set"("project_id", "name", "version");

-- CreateIndex
CREATE INDEX "metrics_set_entry_evaluator_id_idx" ON "metrics_set_entry"("evaluator_id");

-- CreateIndex
CREATE UNIQUE INDEX "app_config_project_id_name_version_key" ON "app_config"("project_id", "name", "version");

-- CreateIndex
CREATE INDEX "app_config_alias_app_config_id_idx" ON "app_config_alias"("app_config_id");

-- CreateIndex
CREATE UNIQUE INDEX "app_config_alias_project_id_name_key" ON "app_config_alias"("project_id", "name");

-- CreateIndex
CREATE INDEX "experiment_project_id_id_idx" ON "experiment"("project_id", "id");

-- CreateIndex
CREATE INDEX "experiment_project_id_name_id_idx" ON "experiment"("project_id", "name", "id");

-- CreateIndex
CREATE INDEX "experiment_dataset_id_id_idx" ON "experiment"("dataset_id", "id");

-- CreateIndex
CREATE INDEX "experiment_baseline_id_idx" ON "experiment"("baseline_id");

-- CreateIndex
CREATE INDEX "experiment_metrics_set_id_idx" ON "experiment"("metrics_set_id");

-- CreateIndex
CREATE INDEX "experiment_app_config_id_idx" ON "experiment"("app_config_id");

-- CreateIndex
CREATE UNIQUE INDEX "experiment_project_id_run_key_key" ON "experiment"("project_id", "run_key");

-- CreateIndex
CREATE INDEX "experiment_alias_experiment_id_idx" ON "experiment_alias"("experiment_id");

-- CreateIndex
CREATE UNIQUE INDEX "experiment_alias_project_id_name_key" ON "experiment_alias"("project_id", "name");

-- CreateIndex
CREATE INDEX "experiment_alias_move_project_id_alias_id_idx" ON "experiment_alias_move"("project_id", "alias", "id");

-- CreateIndex
CREATE INDEX "experiment_alias_move_experiment_id_idx" ON "experiment_alias_move"("experiment_id");

-- CreateIndex
CREATE INDEX "scoring_metrics_set_id_idx" ON "scoring"("metrics_set_id");

-- CreateIndex
CREATE INDEX "scoring_experiment_id_id_idx" ON "scoring"("experiment_id", "id");

-- CreateIndex
CREATE INDEX "scoring_project_id_id_idx" ON "scoring"("project_id", "id");

-- CreateIndex
CREATE INDEX "evaluation_run_experiment_id_name_id_idx" ON "evaluation_run"("experiment_id", "name", "id");

-- CreateIndex
CREATE INDEX "evaluation_run_scoring_id_idx" ON "evaluation_run"("scoring_id");

-- CreateIndex
CREATE INDEX "evaluation_run_evaluator_id_idx" ON "evaluation_run"("evaluator_id");

-- CreateIndex
CREATE INDEX "evaluation_run_project_id_name_idx" ON "evaluation_run"("project_id", "name");

-- CreateIndex
CREATE UNIQUE INDEX "release_policy_project_id_name_version_key" ON "release_policy"("project_id", "name", "version");

-- CreateIndex
CREATE INDEX "release_decision_project_id_id_idx" ON "release_decision"("project_id", "id");

-- CreateIndex
CREATE INDEX "release_decision_experiment_id_id_idx" ON "release_decision"("experiment_id", "id");

-- CreateIndex
CREATE INDEX "release_decision_baseline_id_idx" ON "release_decision"("baseline_id");

-- CreateIndex
CREATE INDEX "release_decision_policy_id_idx" ON "release_decision"("policy_id");

-- CreateIndex
CREATE INDEX "score_project_id_id_idx" ON "score"("project_id", "id");

-- CreateIndex
CREATE INDEX "score_project_id_trace_id_idx" ON "score"("project_id", "trace_id");

-- CreateIndex
CREATE INDEX "score_project_id_interaction_key_idx" ON "score"("project_id", "interaction_key");

-- CreateIndex
CREATE INDEX "score_project_id_run_key_idx" ON "score"("project_id", "run_key");

-- CreateIndex
CREATE INDEX "score_project_id_kind_judge_model_prompt_version_created_at_idx" ON "score"("project_id", "kind", "judge_model", "prompt_version", "created_at");

-- CreateIndex
CREATE UNIQUE INDEX "score_project_id_current_key_key" ON "score"("project_id", "current_key");

-- CreateIndex
CREATE INDEX "trace_project_id_start_time_id_idx" ON "trace"("project_id", "start_time", "id");

-- CreateIndex
CREATE INDEX "trace_project_id_updated_at_idx" ON "trace"("project_id", "updated_at");

-- CreateIndex
CREATE INDEX "trace_project_id_name_start_time_idx" ON "trace"("project_id", "name", "start_time");

-- CreateIndex
CREATE INDEX "trace_project_id_status_start_time_idx" ON "trace"("project_id", "status", "start_time");

-- CreateIndex
CREATE INDEX "trace_project_id_user_id_start_time_idx" ON "trace"("project_id", "user_id", "start_time");

-- CreateIndex
CREATE INDEX "trace_project_id_session_id_start_time_idx" ON "trace"("project_id", "session_id", "start_time");

-- CreateIndex
CREATE UNIQUE INDEX "trace_project_id_trace_id_key" ON "trace"("project_id", "trace_id");

-- CreateIndex
CREATE INDEX "live_rule_metrics_set_id_idx" ON "live_rule"("metrics_set_id");

-- CreateIndex
CREATE UNIQUE INDEX "live_rule_project_id_name_key" ON "live_rule"("project_id", "name");

-- CreateIndex
CREATE INDEX "live_interaction_project_id_id_idx" ON "live_interaction"("project_id", "id");

-- CreateIndex
CREATE INDEX "live_interaction_project_id_updated_at_idx" ON "live_interaction"("project_id", "updated_at");

-- CreateIndex
CREATE INDEX "live_interaction_project_id_trace_id_idx" ON "live_interaction"("project_id", "trace_id");

-- CreateIndex
CREATE INDEX "live_interaction_metrics_set_id_idx" ON "live_interaction"("metrics_set_id");

-- CreateIndex
CREATE UNIQUE INDEX "live_interaction_project_id_key_key" ON "live_interaction"("project_id", "key");

-- CreateIndex
CREATE UNIQUE INDEX "review_score_id_key" ON "review"("score_id");

-- CreateIndex
CREATE INDEX "review_project_id_id_idx" ON "review"("project_id", "id");

-- CreateIndex
CREATE INDEX "review_project_id_trace_id_idx" ON "review"("project_id", "trace_id");

-- CreateIndex
CREATE INDEX "review_run_id_position_trial_idx" ON "review"("run_id", "position", "trial");

-- CreateIndex
CREATE INDEX "audit_project_id_id_idx" ON "audit"("project_id", "id");

-- CreateIndex
CREATE INDEX "audit_item_score_id_idx" ON "audit_item"("score_id");

-- CreateIndex
CREATE INDEX "remote_trigger_dataset_id_id_idx" ON "remote_trigger"("dataset_id", "id");

-- CreateIndex
CREATE UNIQUE INDEX "run_item_experiment_id_item_key_trial_key" ON "run_item"("experiment_id", "item_key", "trial");

-- CreateIndex
CREATE INDEX "arena_project_id_id_idx" ON "arena"("project_id", "id");

-- CreateIndex
CREATE INDEX "arena_dataset_id_idx" ON "arena"("dataset_id");

-- CreateIndex
CREATE UNIQUE INDEX "arena_entry_experiment_id_key" ON "arena_entry"("experiment_id");

-- CreateIndex
CREATE INDEX "arena_entry_key_arena_id_idx" ON "arena_entry"("key", "arena_id");

-- AddForeignKey
ALTER TABLE "api_key" ADD CONSTRAINT "api_key_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "dataset" ADD CONSTRAINT "dataset_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "dataset_version" ADD CONSTRAINT "dataset_version_dataset_id_fkey" FOREIGN KEY ("dataset_id") REFERENCES "dataset"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "evaluator" ADD CONSTRAINT "evaluator_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "metrics_set" ADD CONSTRAINT "metrics_set_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "metrics_set_entry" ADD CONSTRAINT "metrics_set_entry_metrics_set_id_fkey" FOREIGN KEY ("metrics_set_id") REFERENCES "metrics_set"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "metrics_set_entry" ADD CONSTRAINT "metrics_set_entry_evaluator_id_fkey" FOREIGN KEY ("evaluator_id") REFERENCES "evaluator"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "app_config" ADD CONSTRAINT "app_config_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "app_config_alias" ADD CONSTRAINT "app_config_alias_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "app_config_alias" ADD CONSTRAINT "app_config_alias_app_config_id_fkey" FOREIGN KEY ("app_config_id") REFERENCES "app_config"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "experiment" ADD CONSTRAINT "experiment_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "experiment" ADD CONSTRAINT "experiment_dataset_id_fkey" FOREIGN KEY ("dataset_id") REFERENCES "dataset"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "experiment" ADD CONSTRAINT "experiment_dataset_id_dataset_version_number_fkey" FOREIGN KEY ("dataset_id", "dataset_version_number") REFERENCES "dataset_version"("dataset_id", "number") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "experiment" ADD CONSTRAINT "experiment_baseline_id_fkey" FOREIGN KEY ("baseline_id") REFERENCES "experiment"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "experiment" ADD CONSTRAINT "experiment_metrics_set_id_fkey" FOREIGN KEY ("metrics_set_id") REFERENCES "metrics_set"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "experiment" ADD CONSTRAINT "experiment_app_config_id_fkey" FOREIGN KEY ("app_config_id") REFERENCES "app_config"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "experiment_metric" ADD CONSTRAINT "experiment_metric_experiment_id_fkey" FOREIGN KEY ("experiment_id") REFERENCES "experiment"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "experiment_alias" ADD CONSTRAINT "experiment_alias_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "experiment_alias" ADD CONSTRAINT "experiment_alias_experiment_id_fkey" FOREIGN KEY ("experiment_id") REFERENCES "experiment"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "experiment_alias_move" ADD CONSTRAINT "experiment_alias_move_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "experiment_alias_move" ADD CONSTRAINT "experiment_alias_move_experiment_id_fkey" FOREIGN KEY ("experiment_id") REFERENCES "experiment"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "scoring" ADD CONSTRAINT "scoring_experiment_id_fkey" FOREIGN KEY ("experiment_id") REFERENCES "experiment"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "scoring" ADD CONSTRAINT "scoring_metrics_set_id_fkey" FOREIGN KEY ("metrics_set_id") REFERENCES "metrics_set"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "evaluation_run" ADD CONSTRAINT "evaluation_run_experiment_id_fkey" FOREIGN KEY ("experiment_id") REFERENCES "experiment"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "evaluation_run" ADD CONSTRAINT "evaluation_run_scoring_id_fkey" FOREIGN KEY ("scoring_id") REFERENCES "scoring"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "evaluation_run" ADD CONSTRAINT "evaluation_run_evaluator_id_fkey" FOREIGN KEY ("evaluator_id") REFERENCES "evaluator"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "run_evaluation" ADD CONSTRAINT "run_evaluation_scoring_id_fkey" FOREIGN KEY ("scoring_id") REFERENCES "scoring"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "model_response" ADD CONSTRAINT "model_response_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "release_policy" ADD CONSTRAINT "release_policy_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "release_decision" ADD CONSTRAINT "release_decision_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "release_decision" ADD CONSTRAINT "release_decision_experiment_id_fkey" FOREIGN KEY ("experiment_id") REFERENCES "experiment"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "release_decision" ADD CONSTRAINT "release_decision_baseline_id_fkey" FOREIGN KEY ("baseline_id") REFERENCES "experiment"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "release_decision" ADD CONSTRAINT "release_decision_policy_id_fkey" FOREIGN KEY ("policy_id") REFERENCES "release_policy"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "score" ADD CONSTRAINT "score_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "trace" ADD CONSTRAINT "trace_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "span" ADD CONSTRAINT "span_trace_row_id_fkey" FOREIGN KEY ("trace_row_id") REFERENCES "trace"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "live_rule" ADD CONSTRAINT "live_rule_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "live_rule" ADD CONSTRAINT "live_rule_metrics_set_id_fkey" FOREIGN KEY ("metrics_set_id") REFERENCES "metrics_set"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "live_interaction" ADD CONSTRAINT "live_interaction_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "live_interaction" ADD CONSTRAINT "live_interaction_metrics_set_id_fkey" FOREIGN KEY ("metrics_set_id") REFERENCES "metrics_set"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "review" ADD CONSTRAINT "review_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "review" ADD CONSTRAINT "review_score_id_fkey" FOREIGN KEY ("score_id") REFERENCES "score"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "review" ADD CONSTRAINT "review_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "evaluation_run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "audit" ADD CONSTRAINT "audit_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "audit_item" ADD CONSTRAINT "audit_item_audit_id_fkey" FOREIGN KEY ("audit_id") REFERENCES "audit"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "audit_item" ADD CONSTRAINT "audit_item_score_id_fkey" FOREIGN KEY ("score_id") REFERENCES "score"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "media" ADD CONSTRAINT "media_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "remote_trigger" ADD CONSTRAINT "remote_trigger_dataset_id_fkey" FOREIGN KEY ("dataset_id") REFERENCES "dataset"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "run_item" ADD CONSTRAINT "run_item_experiment_id_fkey" FOREIGN KEY ("experiment_id") REFERENCES "experiment"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "arena" ADD CONSTRAINT "arena_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "arena" ADD CONSTRAINT "arena_dataset_id_fkey" FOREIGN KEY ("dataset_id") REFERENCES "dataset"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "arena_entry" ADD CONSTRAINT "arena_entry_arena_id_fkey" FOREIGN KEY ("arena_id") REFERENCES "arena"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "arena_entry" ADD CONSTRAINT "arena_entry_experiment_id_fkey" FOREIGN KEY ("experiment_id") REFERENCES "experiment"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- The bulk tables have no foreign keys, so that inserts stay fast. These triggers delete their rows with their owner.
CREATE FUNCTION delete_owned_rows() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('DELETE FROM %I.%I WHERE %I = $1', TG_TABLE_SCHEMA, TG_ARGV[0], TG_ARGV[1]) USING OLD.id;
  RETURN NULL;
END
$$;

CREATE TRIGGER delete_item_revisions AFTER DELETE ON dataset
  FOR EACH ROW EXECUTE FUNCTION delete_owned_rows('item_revision', 'dataset_id');
CREATE TRIGGER delete_experiment_items AFTER DELETE ON experiment
  FOR EACH ROW EXECUTE FUNCTION delete_owned_rows('experiment_item', 'experiment_id');
CREATE TRIGGER delete_outputs AFTER DELETE ON experiment
  FOR EACH ROW EXECUTE FUNCTION delete_owned_rows('output', 'experiment_id');
CREATE TRIGGER delete_evaluation_results AFTER DELETE ON evaluation_run
  FOR EACH ROW EXECUTE FUNCTION delete_owned_rows('evaluation_result', 'run_id');

-- Keys that forbid deleting what is referenced are checked at commit. Otherwise deleting a project would fail or
-- succeed by the order in which its cascades happen to run. Prisma cannot say this; declare later ones the same way.
DO $$
DECLARE
  key record;
BEGIN
  FOR key IN
    WITH RECURSIVE ours(id) AS (
      SELECT 'project'::regclass::oid UNION SELECT conrelid FROM pg_constraint JOIN ours ON confrelid = ours.id
    )
    SELECT conrelid::regclass AS owner, conname FROM pg_constraint JOIN ours ON conrelid = ours.id
    WHERE contype = 'f' AND confdeltype = 'a'
  LOOP
    EXECUTE format('ALTER TABLE %s ALTER CONSTRAINT %I DEFERRABLE INITIALLY DEFERRED', key.owner, key.conname);
  END LOOP;
END
$$;

-- Media is read in pieces, which is quick only when it is stored uncompressed.
ALTER TABLE media ALTER COLUMN content SET STORAGE EXTERNAL;

-- A run's results, lowest score first. Prisma cannot describe an index on an expression.
CREATE INDEX evaluation_result_lowest_first ON evaluation_result (run_id, coalesce(score, 2), position, trial);
