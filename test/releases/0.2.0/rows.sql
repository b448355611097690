WITH
"activity_rows" AS (INSERT INTO "activity" (id, project_id, project_slug, action, subject_type, subject_id, subject_name, actor_kind, actor_id, actor_name, before, after, created_at) VALUES
  ('1', '1', 'test-f598ae0b', 'CREATED', 'Project', '1', 'test-f598ae0b', 'OPERATOR', NULL, NULL, NULL, NULL, '2026-12-31 12:07:55.479+00'),
  ('10', '1', 'test-f598ae0b', 'RECORDED', 'ReleaseDecision', '1', 'f942259c-5f07-4023-a027-dbbe1fbaaf5b', 'OPERATOR', NULL, NULL, NULL, '{"passed":true,"headline":"Gate passed: f942259c-5f07-4023-a027-dbbe1fbaaf5b, 1 check","policy":"quality: {min: 0}"}', '2026-12-31 12:07:58.683+00'),
  ('11', '1', 'test-f598ae0b', 'CREATED', 'MetricsSet', '2', 'live v1', 'OPERATOR', NULL, NULL, NULL, '{"metrics":"judged","metric judged":{"kind":"judged","config":{},"threshold":null,"enabled":true}}', '2026-12-31 12:08:00.585+00'),
  ('12', '1', 'test-f598ae0b', 'CREATED', 'LiveRule', '2', 'sessions', 'OPERATOR', NULL, NULL, NULL, '{"subject":"SESSION","filter":{},"quietSeconds":604800,"samplingRate":1,"enabled":true}', '2026-12-31 12:08:01.015+00'),
  ('13', NULL, NULL, 'CREATED', 'User', '1', 'reviewer-a@example.com', 'OPERATOR', NULL, NULL, NULL, '{"name":"reviewer-a","isAdmin":false,"disabled":false}', '2026-12-31 12:08:01.869+00'),
  ('14', '1', 'test-f598ae0b', 'CREATED', 'Member', NULL, 'reviewer-a@example.com', 'OPERATOR', NULL, NULL, NULL, '{"role":"REVIEWER"}', '2026-12-31 12:08:01.933+00'),
  ('15', '1', 'test-f598ae0b', 'CREATED', 'Invitation', NULL, 'reviewer-b@example.com', 'OPERATOR', NULL, NULL, NULL, '{"role":"VIEWER"}', '2026-12-31 12:08:01.962+00'),
  ('16', NULL, NULL, 'CREATED', 'PasswordReset', NULL, 'reviewer-a@example.com', 'OPERATOR', NULL, NULL, NULL, NULL, '2026-12-31 12:08:01.988+00'),
  ('2', '1', 'test-f598ae0b', 'CREATED', 'ReleasePolicy', '1', 'release v1', 'OPERATOR', NULL, NULL, NULL, '{"source":"quality: {min: 0}"}', '2026-12-31 12:07:56.814+00'),
  ('3', '1', 'test-f598ae0b', 'CHANGED', 'Dataset', '1', '73b88abf-2411-469d-b5e7-264ad463f44b', 'OPERATOR', NULL, NULL, NULL, '{"webhookHost":"127.0.0.1:33571","newWebhookUrl":true,"newSecret":true}', '2026-12-31 12:07:56.84+00'),
  ('4', '1', 'test-f598ae0b', 'CREATED', 'ReviewQueue', '1', 'queue', 'OPERATOR', NULL, NULL, NULL, '{"name":"queue","reviewsPerItem":1,"blind":false,"questions":[{"name":"verdict","type":"LABEL","prompt":"Is the answer good?","required":true,"options":["pass","fail"],"passing":["pass"]},{"name":"note","type":"TEXT","prompt":"Note","required":false}]}', '2026-12-31 12:07:57.304+00'),
  ('5', '1', 'test-f598ae0b', 'CREATED', 'Monitor', '1', 'errors', 'OPERATOR', NULL, NULL, NULL, '{"figure":"ERROR_RATE","filter":{},"bound":0.05,"unit":"USER","quietSeconds":300,"falseAlarmsPerYear":1,"webhookHost":"127.0.0.1:33571","webhookFormat":"JSON"}', '2026-12-31 12:07:57.961+00'),
  ('6', '1', 'test-f598ae0b', 'CREATED', 'LiveRule', '1', 'all', 'OPERATOR', NULL, NULL, NULL, '{"subject":"TRACE","filter":{},"samplingRate":1,"enabled":true}', '2026-12-31 12:07:58.025+00'),
  ('7', '1', 'test-f598ae0b', 'CREATED', 'ApiKey', '1', 'key', 'OPERATOR', NULL, NULL, NULL, '{"prefix":"eg_81tIjZQ","scopes":"READ"}', '2026-12-31 12:07:58.209+00'),
  ('8', '1', 'test-f598ae0b', 'MOVED', 'AppConfigAlias', '1', 'live', 'OPERATOR', NULL, NULL, NULL, '{"appConfig":"bot v1"}', '2026-12-31 12:07:58.409+00'),
  ('9', '1', 'test-f598ae0b', 'MOVED', 'ExperimentAlias', '1', 'main', 'OPERATOR', NULL, NULL, NULL, '{"experiment":"f942259c-5f07-4023-a027-dbbe1fbaaf5b","experimentId":"RXhwZXJpbWVudDox"}', '2026-12-31 12:07:58.479+00')),
"api_key_rows" AS (INSERT INTO "api_key" (id, project_id, name, prefix, hash, scopes, created_at, last_used_at, revoked_at, creator_id) VALUES
  ('1', '1', 'key', 'eg_81tIjZQ', '73d8e0a3874441032e3b3b974abf785c139b156783ec86aba659393ea8157dcb', '{READ}', '2026-12-31 12:07:58.194+00', NULL, NULL, NULL)),
"app_config_rows" AS (INSERT INTO "app_config" (id, project_id, name, version, description, prompt, model, retrieval, content_hash, created_at) VALUES
  ('1', '1', 'bot', '1', NULL, '{}', '{}', '{}', 'a4a5dc6cc95d9ea0a5bc3c9572c0f476844ad46cba24d01b8227faf2bc430b8b', '2026-12-31 12:07:56.753+00')),
"app_config_alias_rows" AS (INSERT INTO "app_config_alias" (id, project_id, name, app_config_id, updated_at) VALUES
  ('1', '1', 'live', '1', '2026-12-31 12:07:58.393+00')),
"arena_rows" AS (INSERT INTO "arena" (id, project_id, dataset_id, name, label, description, status, stop_reason, version, config, criteria, plan, round, measures, ranking, created_at, finished_at, scored_round, lease_holder, leased_until, pairwise, stop_early, shuffle_seed) VALUES
  ('1', '1', '1', 'arena', NULL, NULL, 'RUNNING', NULL, '0.2.0', '{}', '{"weights":[{"name":"accuracy","value":1}],"scales":[],"constraints":{},"tieBreaker":"accuracy","confidence":0.95}', NULL, '1', NULL, NULL, '2026-12-31 12:07:57.487+00', NULL, '0', NULL, NULL, NULL, 'false', NULL)),
"arena_entry_rows" AS (INSERT INTO "arena_entry" (arena_id, key, experiment_id, model, provider, label, card, stop_reason, drop_reason) VALUES
  ('1', 'm', '2', 'm', NULL, NULL, NULL, NULL, NULL)),
"audit_rows" AS (INSERT INTO "audit" (id, project_id, kind, judge_model, prompt_version, since, population, population_passed, created_at, run_id) VALUES
  ('1', '1', 'tone', 'm', '1', '2026-10-02 12:07:57.858+00', '1', '1', '2026-12-31 12:07:57.868+00', NULL)),
"audit_item_rows" AS (INSERT INTO "audit_item" (audit_id, "position", score_id, item_position, trial) VALUES
  ('1', '1', '5000000001', NULL, NULL)),
"dataset_rows" AS (INSERT INTO "dataset" (id, project_id, name, description, metadata, task_type, latest_version, remote_url, remote_payload, remote_secret, last_position, created_at, updated_at, import_settings) VALUES
  ('1', '1', '73b88abf-2411-469d-b5e7-264ad463f44b', NULL, NULL, NULL, '1', 'http://127.0.0.1:33571/v1', NULL, 'whsec_166868d70f359765743e96637d626f6df854a1ddcb41e47080844f80e01f1758', '1', '2026-12-31 12:07:55.551+00', '2026-12-31 12:07:56.845+00', NULL),
  ('2', '1', '8a8bc19e-c582-4928-bcc3-81012228b05f', NULL, NULL, NULL, '2', NULL, NULL, NULL, '3', '2026-12-31 12:07:58.781+00', '2026-12-31 12:08:01.377+00', NULL)),
"dataset_version_rows" AS (INSERT INTO "dataset_version" (dataset_id, number, item_count, frozen_at, created_at) VALUES
  ('1', '1', '1', '2026-12-31 12:07:55.851+00', '2026-12-31 12:07:55.551+00'),
  ('2', '1', '2', '2026-12-31 12:07:58.845+00', '2026-12-31 12:07:58.781+00'),
  ('2', '2', '3', '2026-12-31 12:08:01.467+00', '2026-12-31 12:08:00.953+00')),
"early_stop_rows" AS (INSERT INTO "early_stop" (id, experiment_id, baseline_id, scoring_id, run_ids, policy, follows, why_no_pass, seed, positions, weights, unit_lengths, chosen_units, status, allowance, looked_at, counted, notes, verdict, created_at, closed_at) VALUES
  ('1', '4', NULL, '3', '{4}', 'exact: {min: 1}', 'false', NULL, '1', '{1,2}', '{1,1}', '{1,1}', '0', 'NOT_STOPPED', '2', '0', '0', '{}', NULL, '2026-12-31 12:08:00.074+00', '2026-12-31 12:08:00.447+00')),
"evalgraph_migrations_rows" AS (INSERT INTO "evalgraph_migrations" (id, name, run_on) VALUES
  ('1', '0001_init', '2026-12-31 12:06:32.45'),
  ('10', '0010_simulated_users', '2026-12-31 12:06:32.45'),
  ('11', '0011_live_spans_and_sessions', '2026-12-31 12:06:32.45'),
  ('12', '0012_pairwise', '2026-12-31 12:06:32.45'),
  ('13', '0013_measure_directions', '2026-12-31 12:06:32.45'),
  ('14', '0014_experiment_metric_versions', '2026-12-31 12:06:32.45'),
  ('15', '0015_evaluator_tries', '2026-12-31 12:06:32.45'),
  ('16', '0016_span_partitions', '2026-12-31 12:06:32.45'),
  ('17', '0017_analytics', '2026-12-31 12:06:32.45'),
  ('18', '0018_trace_search', '2026-12-31 12:06:32.45'),
  ('19', '0019_monitors', '2026-12-31 12:06:32.45'),
  ('2', '0002_experiment_metric_sources', '2026-12-31 12:06:32.45'),
  ('20', '0020_accounts', '2026-12-31 12:06:32.45'),
  ('21', '0021_activity', '2026-12-31 12:06:32.45'),
  ('22', '0022_every_review', '2026-12-31 12:06:32.45'),
  ('23', '0023_review_queues', '2026-12-31 12:06:32.45'),
  ('24', '0024_early_stops', '2026-12-31 12:06:32.45'),
  ('25', '0025_arena_drops', '2026-12-31 12:06:32.45'),
  ('26', '0028_prompt_runs', '2026-12-31 12:06:32.45'),
  ('27', '0029_import_settings', '2026-12-31 12:06:32.45'),
  ('3', '0003_rescoring', '2026-12-31 12:06:32.45'),
  ('4', '0004_evaluation_core', '2026-12-31 12:06:32.45'),
  ('5', '0005_live_results', '2026-12-31 12:06:32.45'),
  ('6', '0006_shared_rate_limits', '2026-12-31 12:06:32.45'),
  ('7', '0007_reasoning', '2026-12-31 12:06:32.45'),
  ('8', '0008_span_links_and_logs', '2026-12-31 12:06:32.45'),
  ('9', '0009_transcripts', '2026-12-31 12:06:32.45')),
"evaluation_result_rows" AS (INSERT INTO "evaluation_result" (run_id, "position", trial, status, score, duration_ms, passed, missing, outdated, label, explanation, metrics, metadata) VALUES
  ('1', '1', '1', 'SCORED', '1', '0.806', 'true', 'false', 'false', NULL, NULL, NULL, NULL),
  ('3', '1', '1', 'SCORED', '0.5', '10.837', 'true', 'false', 'false', NULL, NULL, NULL, '{"model":"lab/judge-1","prompt_version":"1+f3ad035e"}'),
  ('3', '2', '1', 'SCORED', '0', NULL, 'false', 'true', 'false', NULL, 'The application failed: Timed out.', NULL, NULL),
  ('4', '1', '1', 'SCORED', '0', '10.862', 'false', 'false', 'false', NULL, 'Expected "yes", got "no".', NULL, NULL),
  ('4', '2', '1', 'SCORED', '0', NULL, 'false', 'true', 'false', NULL, 'No output was recorded.', NULL, NULL)),
"evaluation_run_rows" AS (INSERT INTO "evaluation_run" (id, project_id, experiment_id, scoring_id, evaluator_id, name, source, kind, plugin_version, source_hash, built_in, uses, judge_model, embedding_model, prompt_version, retry_of_id, config, threshold, status, error, skip_reason, stale, total, scored, skipped, errors, missing, mean, pass_rate, statistics, model_calls, cached_calls, unpriced_calls, input_tokens, output_tokens, cost_usd, created_at, started_at, finished_at, for_comparison, parts, saw_reasoning, pairwise, baseline_id, better_when, early_stop_id, not_run) VALUES
  ('1', '1', '1', '1', '1', 'quality', 'SERVER', 'exact_match', '1.1.0', '46338e07f12360634e9b396622ba7dad098102a2f85ea3f871fc484646de7877', 'true', '{}', NULL, NULL, NULL, NULL, '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, 'COMPLETED', NULL, NULL, 'false', '1', '1', '0', '0', '0', '1', '1', '{"items": 1, "passed": 1, "metrics": {}, "interval": {"low": 0.20654931437723745, "high": 1}, "histogram": [0, 0, 0, 0, 0, 0, 0, 0, 0, 1], "flakyItems": 0, "trialRates": [{"k": 1, "items": 1, "passAtK": 1, "passAllK": 1}]}', '0', '0', '0', '0', '0', '0', '2026-12-31 12:07:56.13+00', '2026-12-31 12:07:56.347+00', '2026-12-31 12:07:56.476+00', 'false', NULL, 'false', 'false', NULL, NULL, NULL, '0'),
  ('2', '1', '2', NULL, NULL, 'accuracy', 'CLIENT', 'client', NULL, NULL, 'false', '{}', NULL, NULL, NULL, NULL, '{}', NULL, 'COMPLETED', NULL, NULL, 'false', '1', '0', '0', '0', '0', NULL, NULL, NULL, '0', '0', '0', '0', '0', '0', '2026-12-31 12:07:57.561+00', '2026-12-31 12:07:57.55+00', NULL, 'false', NULL, NULL, 'false', NULL, NULL, NULL, '0'),
  ('3', '1', '3', '2', '2', 'judged', 'SERVER', 'judged', '1', 'f47c1bec187e0580fe8f974edad9ca561699be3c2e532fef9e8ab22c72219971', 'false', '{judge}', 'lab/judge-1', NULL, '1+f3ad035e', NULL, '{}', NULL, 'COMPLETED', NULL, NULL, 'false', '2', '2', '0', '0', '1', '0.25', '0.5', '{"items": 2, "passed": 1, "metrics": {}, "interval": {"low": 0.05185510945175398, "high": 0.7769547767949195}, "histogram": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0], "flakyItems": 0, "trialRates": [{"k": 1, "items": 2, "passAtK": 0.5, "passAllK": 0.5}]}', '1', '0', '1', '1000', '100', '0', '2026-12-31 12:07:59.174+00', '2026-12-31 12:07:59.244+00', '2026-12-31 12:07:59.749+00', 'false', NULL, 'false', 'false', NULL, NULL, NULL, '0'),
  ('4', '1', '4', '3', '4', 'exact', 'SERVER', 'exact_match', '1.1.0', '46338e07f12360634e9b396622ba7dad098102a2f85ea3f871fc484646de7877', 'true', '{}', NULL, NULL, NULL, NULL, '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, 'COMPLETED', NULL, NULL, 'false', '2', '2', '0', '0', '1', '0', '0', '{"items": 2, "passed": 0, "metrics": {}, "interval": {"low": 0, "high": 0.6576197724933469}, "histogram": [2, 0, 0, 0, 0, 0, 0, 0, 0, 0], "flakyItems": 0, "trialRates": [{"k": 1, "items": 2, "passAtK": 0, "passAllK": 0}]}', '0', '0', '0', '0', '0', '0', '2026-12-31 12:08:00.04+00', '2026-12-31 12:08:00.201+00', '2026-12-31 12:08:00.312+00', 'false', NULL, 'false', 'false', NULL, NULL, NULL, '0')),
"evaluator_rows" AS (INSERT INTO "evaluator" (id, project_id, name, version, description, kind, config, threshold, created_at) VALUES
  ('1', '1', 'quality', '1', NULL, 'exact_match', '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, '2026-12-31 12:07:55.782+00'),
  ('2', '1', 'judged', '1', NULL, 'judged', '{}', NULL, '2026-12-31 12:07:59.063+00'),
  ('3', '1', 'f1', '1', NULL, 'macro_f1', '{"metric":"classification"}', NULL, '2026-12-31 12:07:59.134+00'),
  ('4', '1', 'exact', '1', NULL, 'exact_match', '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, '2026-12-31 12:07:59.987+00')),
"experiment_rows" AS (INSERT INTO "experiment" (id, project_id, dataset_id, dataset_version_number, name, description, metadata, status, trials, item_count, output_count, failed_output_count, usage, baseline_id, metrics_set_id, app_config_id, model_config, parameters, run_key, version_label, git_commit, git_branch, git_dirty, git_remote_url, created_at, early_stop_id) VALUES
  ('1', '1', '1', '1', 'f942259c-5f07-4023-a027-dbbe1fbaaf5b', NULL, NULL, 'COMPLETED', '1', '1', '1', '0', '{"timedOutputs":0,"meanLatencyMs":null,"untimedFailures":0,"p50LatencyMs":null,"p95LatencyMs":null,"pricedOutputs":0,"meanCostUsd":null,"totalCostUsd":null,"inputTokens":null,"outputTokens":null}', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 12:07:55.828+00', NULL),
  ('2', '1', '1', '1', 'arena/m', NULL, NULL, 'CREATED', '1', '1', '0', '0', NULL, NULL, NULL, NULL, '{"model":"m","provider":null,"params":{},"setup":{}}', '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 12:07:57.52+00', NULL),
  ('3', '1', '2', '1', '2acadec9-a72b-4e8e-9fc4-10a43cc252c5', NULL, NULL, 'FAILED', '1', '2', '2', '1', '{"timedOutputs":1,"meanLatencyMs":0.1,"untimedFailures":1,"p50LatencyMs":0.1,"p95LatencyMs":0.1,"pricedOutputs":0,"meanCostUsd":null,"totalCostUsd":null,"inputTokens":null,"outputTokens":null}', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 12:07:58.839+00', NULL),
  ('4', '1', '2', '1', 'b4f0754d-086a-4c8b-b688-b9824982fdfe', NULL, NULL, 'COMPLETED', '1', '2', '1', '0', '{"timedOutputs":0,"meanLatencyMs":null,"untimedFailures":0,"p50LatencyMs":null,"p95LatencyMs":null,"pricedOutputs":0,"meanCostUsd":null,"totalCostUsd":null,"inputTokens":null,"outputTokens":null}', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 12:07:59.903+00', '1'),
  ('5', '1', '2', '2', 'from-langfuse', NULL, NULL, 'CREATED', '1', '3', '0', '0', NULL, NULL, NULL, NULL, NULL, '{}', 'd1d54ca20e1b09bf', NULL, NULL, NULL, NULL, NULL, '2026-12-31 12:08:01.463+00', NULL)),
"experiment_alias_rows" AS (INSERT INTO "experiment_alias" (id, project_id, name, experiment_id, updated_at) VALUES
  ('1', '1', 'main', '1', '2026-12-31 12:07:58.469+00')),
"experiment_alias_move_rows" AS (INSERT INTO "experiment_alias_move" (id, project_id, alias, experiment_id, experiment_name, previous_name, note, moved_by, created_at) VALUES
  ('1', '1', 'main', '1', 'f942259c-5f07-4023-a027-dbbe1fbaaf5b', NULL, NULL, NULL, '2026-12-31 12:07:58.454+00')),
"experiment_item_rows" AS (INSERT INTO "experiment_item" (experiment_id, "position", since, weight) VALUES
  ('1', '1', '1', '1'),
  ('2', '1', '1', '1'),
  ('3', '1', '1', '1'),
  ('3', '2', '1', '1'),
  ('4', '1', '1', '1'),
  ('4', '2', '1', '1'),
  ('5', '1', '1', '1'),
  ('5', '2', '2', '1'),
  ('5', '3', '2', '1')),
"experiment_metric_rows" AS (INSERT INTO "experiment_metric" (experiment_id, name, value, computed_by, sources, version) VALUES
  ('3', 'loss', '0.25', NULL, NULL, NULL)),
"instance_rows" AS (INSERT INTO "instance" (id, link_secret, keys_required) VALUES
  ('1', 'd7233cf2f262c925d91268a056c2b92a50d66530da496dc276da0dde65b46908', 'true')),
"invitation_rows" AS (INSERT INTO "invitation" (id, project_id, email, role, hash, vouched, invited_by, inviter_id, api_key_id, created_at, expires_at) VALUES
  ('1', '1', 'reviewer-b@example.com', 'VIEWER', 'b0a939eb4bb6f9f3fb76dca1fd4e0950e281eb709918d8956b18dd2e69c2b121', 'true', NULL, NULL, NULL, '2026-12-31 12:08:01.957+00', '2027-01-07 12:08:01.947+00')),
"item_revision_rows" AS (INSERT INTO "item_revision" (dataset_id, "position", since, until, key, archived, input, expected_output, context, metadata, tags, weight, eval_type, source, content_hash, created_at) VALUES
  ('1', '1', '1', '2147483647', 'c0', 'false', '0', '"yes"', NULL, NULL, '{}', '1', NULL, NULL, 'a5e54cfd50ca1628d521c45abfa6dd86', '2026-12-31 12:07:55.606+00'),
  ('2', '1', '1', '2147483647', 'a', 'false', E'{"question":"Où est l''\\"été\\" \\\\ 夏?","scan":"@@@media:type=image/png|id=PThSpk0PCJjS3ZKksIVrLu@@@"}', '"yes"', NULL, '{"none":null}', '{"x,y"}', '1', NULL, NULL, '3c91b9052e7f5dab3d934978e6482e71', '2026-12-31 12:07:58.801+00'),
  ('2', '2', '1', '2', 'b', 'false', '"Why?"', '"no"', NULL, NULL, '{}', '1', NULL, NULL, 'd8b3658bc5d8b64f70d509ba2b582955', '2026-12-31 12:07:58.801+00'),
  ('2', '2', '2', '2147483647', 'b', 'false', '"Why not?"', '"no"', NULL, NULL, '{}', '1', NULL, NULL, 'bb24cbc4686b062287e8247a648f6fc6', '2026-12-31 12:08:00.901+00'),
  ('2', '3', '2', '2147483647', 'dccc5a2d-0a52-4096-869e-1e93a56211cb', 'false', '"How?"', NULL, NULL, NULL, '{}', '1', NULL, NULL, '42b5b4447ed82b9a11314610c1612e31', '2026-12-31 12:08:01.342+00')),
"live_interaction_rows" AS (INSERT INTO "live_interaction" (id, project_id, key, external_id, question, answer, tool_calls, history, documents, metadata, trace_id, metrics_set_id, judge_status, round, created_at, scored_at, updated_at, subject, span_id, session_id, fingerprint) VALUES
  ('5000000001', '1', 'd967a7a9-44c8-4dbb-b646-3aee591a6837', NULL, 'Why?', 'Because.', NULL, NULL, NULL, NULL, NULL, NULL, 'SCORED', '1', '2026-12-31 12:07:58.086+00', '2026-12-31 12:07:59.1+00', '2026-12-31 12:07:59.119+00', 'INTERACTION', NULL, NULL, NULL),
  ('5000000002', '1', '48d14833-5812-43ca-8dae-4e5252e51e83', NULL, 'Open?', 'No.', NULL, NULL, NULL, NULL, NULL, '2', 'SCORED', '1', '2026-12-31 12:08:00.629+00', '2026-12-31 12:08:00.783+00', '2026-12-31 12:08:00.801+00', 'INTERACTION', NULL, NULL, NULL)),
"live_rule_rows" AS (INSERT INTO "live_rule" (id, project_id, name, filter, sampling_rate, metrics_set_id, enabled, created_at, subject, span_filter, quiet_seconds) VALUES
  ('1', '1', 'all', '{}', '1', NULL, 'true', '2026-12-31 12:07:58.002+00', 'TRACE', NULL, NULL),
  ('2', '1', 'sessions', '{}', '1', NULL, 'true', '2026-12-31 12:08:01.006+00', 'SESSION', NULL, '604800')),
"media_rows" AS (INSERT INTO "media" (project_id, media_id, content_type, content_length, content, created_at) VALUES
  ('1', 'PThSpk0PCJjS3ZKksIVrLu', 'image/png', '4', E'\\x00275cff', '2026-12-31 12:07:58.73+00')),
"membership_rows" AS (INSERT INTO "membership" (project_id, user_id, role, created_at) VALUES
  ('1', '1', 'REVIEWER', '2026-12-31 12:08:01.92+00')),
"metrics_set_rows" AS (INSERT INTO "metrics_set" (id, project_id, name, version, description, is_project_default, created_at, updated_at) VALUES
  ('1', '1', 'Default', '1', 'Retrieval, answer quality and latency for a RAG application.', 'true', '2026-12-31 12:07:58.31+00', '2026-12-31 12:07:58.31+00'),
  ('2', '1', 'live', '1', NULL, 'false', '2026-12-31 12:08:00.565+00', '2026-12-31 12:08:00.565+00')),
"metrics_set_entry_rows" AS (INSERT INTO "metrics_set_entry" (metrics_set_id, name, "position", kind, config, threshold, enabled, evaluator_id, is_default, created_at) VALUES
  ('1', 'context_precision', '3', 'context_precision', '{}', '0.7', 'true', NULL, 'true', '2026-12-31 12:07:58.326+00'),
  ('1', 'correctness', '6', 'correctness', '{}', '0.7', 'true', NULL, 'true', '2026-12-31 12:07:58.326+00'),
  ('1', 'groundedness', '5', 'groundedness', '{}', '0.7', 'true', NULL, 'true', '2026-12-31 12:07:58.326+00'),
  ('1', 'hit_at_k', '0', 'hit_at_k', '{"k":5}', '0.8', 'true', NULL, 'true', '2026-12-31 12:07:58.326+00'),
  ('1', 'latency', '7', 'latency', '{"max_ms":5000}', NULL, 'true', NULL, 'true', '2026-12-31 12:07:58.326+00'),
  ('1', 'mrr', '2', 'mrr', '{"k":5}', '0.5', 'true', NULL, 'true', '2026-12-31 12:07:58.326+00'),
  ('1', 'must_contain', '4', 'must_contain', '{}', '1', 'true', NULL, 'true', '2026-12-31 12:07:58.326+00'),
  ('1', 'recall_at_k', '1', 'recall_at_k', '{"k":5}', '0.8', 'true', NULL, 'true', '2026-12-31 12:07:58.326+00'),
  ('2', 'judged', '0', 'judged', '{}', NULL, 'true', NULL, 'false', '2026-12-31 12:08:00.57+00')),
"model_response_rows" AS (INSERT INTO "model_response" (project_id, key, response, created_at) VALUES
  ('1', '09a3b996e03720bab67a278c112731b22825fee8006f4662808bfaa3b55dd93c', '{"score":0.5}', '2026-12-31 12:07:59.717+00'),
  ('1', 'bfe26d7b55cb89a867100e1067b28b968bd0dc2dc4c1abb20b4bd90436ebc180', '{"score":0.5}', '2026-12-31 12:08:00.771+00')),
"monitor_rows" AS (INSERT INTO "monitor" (id, project_id, name, watch, level, false_alarms_per_year, silence_seconds, webhook_url, webhook_format, webhook_secret, paused, progress, checked_until, read_from, due_at) VALUES
  ('1', '1', 'errors', '{"figure":"ERROR_RATE","scoreName":null,"scale":null,"percentile":null,"filter":{},"bound":0.05,"earlier":null,"unit":"USER","quietSeconds":300}', '{"limit":0.05,"threshold":null,"earlier":null}', '1', NULL, 'http://127.0.0.1:33571/v1', 'JSON', 'whsec_d71e062e5e96d822920f9e76da81451b1e0195598bdc7e4cd718f2f00aa6bd72', 'false', '{"detectors":{"WORSE":{"firing":false,"bets":[],"at":1798718877943},"UNMEASURED":{"firing":false,"bets":[],"at":1798718877943}},"recent":{"WORSE":[],"UNMEASURED":[]},"lastFailure":null,"scored":{"results":1,"traces":100},"silence":null,"lastTrafficAt":1798718881164}', '2026-12-31 12:08:03.317+00', '2026-12-31 12:07:58.317+00', '2026-12-31 12:08:58.552+00')),
"monitor_event_rows" AS (INSERT INTO "monitor_event" (monitor_id, sequence, kind, alarm, message, at, delivery_id, status, attempts, first_tried_at, response_status, error) VALUES
  ('1', '1', 'TEST', NULL, 'This is only a test. The error rate should be at most 5%.', '2026-12-31 12:08:03.057+00', '226f4452-0a99-42f5-bb80-b42be0127916', 'DELIVERED', '1', '2026-12-31 12:08:03.223+00', '200', NULL)),
"monitor_sample_rows" AS (INSERT INTO "monitor_sample" (monitor_id, key, unit, value, failure, started_at, seen_at, counted) VALUES
  ('1', 'trace 6aceb9bf02988c35498e7cd4dbb7f97e', 'trace 6aceb9bf02988c35498e7cd4dbb7f97e', '0', NULL, '2026-12-31 11:06:38.572+00', '2026-12-31 12:08:01.164+00', 'false'),
  ('1', 'trace f273425d56d903299ea4ad38d34a7a93', 'session chat', '0', NULL, '2026-12-31 12:06:38.572+00', '2026-12-31 12:08:01.047+00', 'false')),
"output_rows" AS (INSERT INTO "output" (experiment_id, "position", trial, output, documents, tool_calls, latency_ms, input_tokens, output_tokens, total_tokens, cost_usd, attempts, error, metadata, trace_id, span_id, failed, recorded_at, transcript, span_count, simulation) VALUES
  ('1', '1', '1', '"yes"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', '2026-12-31 12:07:55.912+00', NULL, NULL, NULL),
  ('3', '1', '1', '"yes"', NULL, NULL, '0.1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', '2026-12-31 12:07:58.88+00', NULL, NULL, NULL),
  ('3', '2', '1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'Timed out.', NULL, NULL, NULL, 'true', '2026-12-31 12:07:58.88+00', NULL, NULL, NULL),
  ('4', '1', '1', '"no"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', '2026-12-31 12:07:59.916+00', NULL, NULL, NULL)),
"password_reset_rows" AS (INSERT INTO "password_reset" (user_id, hash, issuer_id, api_key_id, expires_at) VALUES
  ('1', '8e7e5fadbd856044cf0b6ee55c7d9e1ba83f282f7cb6294b1830906c2d2149cb', NULL, NULL, '2027-01-01 12:08:01.97+00')),
"pending_try_rows" AS (INSERT INTO "pending_try" (id, request, taken, answer, created_at) VALUES
  ('abandoned', '{}', 'false', NULL, '2026-12-31 12:08:05.184+00')),
"project_rows" AS (INSERT INTO "project" (id, slug, name, description, created_at) VALUES
  ('1', 'test-f598ae0b', 'test-f598ae0b', NULL, '2026-12-31 12:07:55.47+00')),
"prompt_run_rows" AS (INSERT INTO "prompt_run" (experiment_id, scoring_id, max_cost_usd, concurrency, error) VALUES
  ('1', '1', NULL, '8', NULL)),
"provider_call_rows" AS (INSERT INTO "provider_call" (id, provider, expires_at) VALUES
  ('1', 'lab', '2026-12-31 12:08:05.167+00')),
"rate_allowance_rows" AS (INSERT INTO "rate_allowance" (name, full_at) VALUES
  ('["lab","http://127.0.0.1:33571/v1"] requests', '2026-12-31 12:08:00.754+00')),
"release_decision_rows" AS (INSERT INTO "release_decision" (id, project_id, experiment_id, baseline_id, policy_id, policy_source, passed, headline, evidence, promoted_alias, note, decided_by, created_at) VALUES
  ('1', '1', '1', NULL, '1', 'quality: {min: 0}', 'true', 'Gate passed: f942259c-5f07-4023-a027-dbbe1fbaaf5b, 1 check', '{"checks":[{"name":"quality.min","status":"PASSED","actual":1,"threshold":0,"reason":"The mean of quality is 1.000, which meets the minimum of 0.","experimentId":1}],"notes":[],"metrics":[],"runIds":[1]}', NULL, NULL, NULL, '2026-12-31 12:07:58.675+00')),
"release_policy_rows" AS (INSERT INTO "release_policy" (id, project_id, name, version, description, source, created_at) VALUES
  ('1', '1', 'release', '1', NULL, 'quality: {min: 0}', '2026-12-31 12:07:56.808+00')),
"remote_trigger_rows" AS (INSERT INTO "remote_trigger" (id, project_id, dataset_id, url, body, status, attempts, response_status, error, created_at, finished_at) VALUES
  ('1', '1', '1', 'http://127.0.0.1:33571/v1', '{"projectId":"UHJvamVjdDox","projectSlug":"test-f598ae0b","datasetId":"RGF0YXNldDox","datasetName":"73b88abf-2411-469d-b5e7-264ad463f44b","datasetVersion":1,"payload":null}', 'DELIVERED', '1', '200', NULL, '2026-12-31 12:07:57.629+00', '2026-12-31 12:07:57.754+00')),
"review_rows" AS (INSERT INTO "review" (id, project_id, score_id, trace_id, span_id, run_id, "position", trial, verdict, corrected_explanation, label, score, comment, reviewer, created_at, subject, queue_item_id, answers, recorded, reviewer_key, settles, counts, edited_at, edited_by) VALUES
  ('1', '1', '5000000001', NULL, NULL, NULL, NULL, NULL, 'AGREE', NULL, NULL, NULL, NULL, NULL, '2026-12-31 12:07:57.805+00', 'score:5000000001', NULL, NULL, NULL, 'name:d41d8cd98f00b204e9800998ecf8427e', 'false', 'true', NULL, NULL)),
"review_lease_rows" AS (INSERT INTO "review_lease" (project_id, subject, holder, skipped, expires_at) VALUES
  ('1', 'score:1', 'gone', 'false', '2026-12-31 12:08:05.186+00')),
"review_queue_rows" AS (INSERT INTO "review_queue" (id, project_id, name, instructions, subject, questions, reviews_per_item, blind, seed, created_at) VALUES
  ('1', '1', 'queue', NULL, 'TRACE', '[{"name":"verdict","type":"LABEL","prompt":"Is the answer good?","required":true,"options":["pass","fail"],"passing":["pass"]},{"name":"note","type":"TEXT","prompt":"Note","required":false}]', '1', 'false', 'fcc6afb0', '2026-12-31 12:07:57.296+00')),
"review_queue_item_rows" AS (INSERT INTO "review_queue_item" (id, project_id, queue_id, key, trace_id, span_id, session_id, experiment_id, baseline_id, run_id, "position", trial, case_key, swapped, excerpt, copy, verdicts, review_count, disagreed, disputed, settled, created_at) VALUES
  ('1', '1', '1', 'trace:c9547a275f91163d0301a856b8908029', 'c9547a275f91163d0301a856b8908029', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', 'Why?', '{"input":"Why?","metadata":{},"output":"Because.","transcript":[{"role":"user","content":"Why?"},{"role":"assistant","content":"Because."}]}', '{}', '0', 'false', 'false', 'false', '2026-12-31 12:07:57.353+00')),
"rollup_block_rows" AS (INSERT INTO "rollup_block" (project_id, minutes, start_time, named) VALUES
  ('1', '1440', '2026-12-31 00:00:00+00', 'true'),
  ('1', '15', '2026-12-31 11:00:00+00', 'true'),
  ('1', '240', '2026-12-31 08:00:00+00', 'true'),
  ('1', '60', '2026-12-31 11:00:00+00', 'true')),
"rollup_lock_rows" AS (INSERT INTO "rollup_lock" (project_id) VALUES
  ('1')),
"run_evaluation_rows" AS (INSERT INTO "run_evaluation" (scoring_id, name, kind, plugin_version, source_hash, config, status, error, skip_reason, run_ids, figures, saw_reasoning) VALUES
  ('2', 'f1', 'macro_f1', '1.1.0', '99a82276ffe244842ddd17e84d81506d9318c41c0da1ee82364fdffe43a036d1', '{"metric":"classification"}', 'FAILED', 'The evaluator threw Error: There is no result of "classification" for item "a". Score that metric too, or name another in "metric".', NULL, '{3}', NULL, 'false')),
"run_item_rows" AS (INSERT INTO "run_item" (project_id, trace_id, span_id, experiment_id, item_key, trial, recorded) VALUES
  ('1', 'f2a952f5d817b858fa250f9132357f71', '', '5', 'dccc5a2d-0a52-4096-869e-1e93a56211cb', '1', 'false')),
"score_rows" AS (INSERT INTO "score" (id, project_id, current_key, external_id, trace_id, span_id, interaction_key, run_key, session_id, name, type, value, label, passed, explanation, metadata, source, author, kind, judge_model, prompt_version, cost_usd, content_hash, created_at, status) VALUES
  ('5000000001', '1', '51a5296a38af9d54b52458a765de2220', NULL, 'c9547a275f91163d0301a856b8908029', NULL, NULL, NULL, NULL, 'tone', 'BOOLEAN', '1', NULL, 'true', NULL, NULL, 'API', NULL, 'tone', 'm', '1', NULL, '31aa6e48fd2338ac25ff58ae38c20671', '2026-12-31 12:07:57.177+00', 'SCORED'),
  ('5000000002', '1', NULL, NULL, NULL, NULL, 'd967a7a9-44c8-4dbb-b646-3aee591a6837', NULL, NULL, 'hit_at_k', 'NUMERIC', NULL, NULL, NULL, 'The item has no metadata.expected_doc_ids.', NULL, 'EVALUATOR', NULL, 'hit_at_k', NULL, NULL, NULL, '', '2026-12-31 12:07:59.1+00', 'SKIPPED'),
  ('5000000003', '1', NULL, NULL, NULL, NULL, 'd967a7a9-44c8-4dbb-b646-3aee591a6837', NULL, NULL, 'recall_at_k', 'NUMERIC', NULL, NULL, NULL, 'The item has no metadata.expected_doc_ids.', NULL, 'EVALUATOR', NULL, 'recall_at_k', NULL, NULL, NULL, '', '2026-12-31 12:07:59.1+00', 'SKIPPED'),
  ('5000000004', '1', NULL, NULL, NULL, NULL, 'd967a7a9-44c8-4dbb-b646-3aee591a6837', NULL, NULL, 'mrr', 'NUMERIC', NULL, NULL, NULL, 'The item has no metadata.expected_doc_ids.', NULL, 'EVALUATOR', NULL, 'mrr', NULL, NULL, NULL, '', '2026-12-31 12:07:59.1+00', 'SKIPPED'),
  ('5000000005', '1', NULL, NULL, NULL, NULL, 'd967a7a9-44c8-4dbb-b646-3aee591a6837', NULL, NULL, 'context_precision', 'NUMERIC', NULL, NULL, NULL, 'It needs an expected output, which live traffic lacks.', NULL, 'EVALUATOR', NULL, 'context_precision', NULL, NULL, NULL, '', '2026-12-31 12:07:59.1+00', 'SKIPPED'),
  ('5000000006', '1', NULL, NULL, NULL, NULL, 'd967a7a9-44c8-4dbb-b646-3aee591a6837', NULL, NULL, 'must_contain', 'NUMERIC', NULL, NULL, NULL, 'The item has no metadata.must_contain.', NULL, 'EVALUATOR', NULL, 'must_contain', NULL, NULL, NULL, '', '2026-12-31 12:07:59.1+00', 'SKIPPED'),
  ('5000000007', '1', NULL, NULL, NULL, NULL, 'd967a7a9-44c8-4dbb-b646-3aee591a6837', NULL, NULL, 'groundedness', 'NUMERIC', NULL, NULL, NULL, 'The sample has no documents, which groundedness needs.', NULL, 'EVALUATOR', NULL, 'groundedness', NULL, NULL, NULL, '', '2026-12-31 12:07:59.1+00', 'SKIPPED'),
  ('5000000008', '1', NULL, NULL, NULL, NULL, 'd967a7a9-44c8-4dbb-b646-3aee591a6837', NULL, NULL, 'correctness', 'NUMERIC', NULL, NULL, NULL, 'It needs an expected output, which live traffic lacks.', NULL, 'EVALUATOR', NULL, 'correctness', NULL, NULL, NULL, '', '2026-12-31 12:07:59.1+00', 'SKIPPED'),
  ('5000000009', '1', NULL, NULL, NULL, NULL, 'd967a7a9-44c8-4dbb-b646-3aee591a6837', NULL, NULL, 'latency', 'NUMERIC', NULL, NULL, NULL, 'The sample has no latencyMs, which latency needs.', NULL, 'EVALUATOR', NULL, 'latency', NULL, NULL, NULL, '', '2026-12-31 12:07:59.1+00', 'SKIPPED'),
  ('5000000010', '1', 'a6bfd34abf20f61fb41842a3d07f59ee', NULL, NULL, NULL, '48d14833-5812-43ca-8dae-4e5252e51e83', NULL, NULL, 'judged', 'NUMERIC', '0.5', NULL, 'true', NULL, '{"model":"lab/judge-1","prompt_version":"1+f3ad035e"}', 'EVALUATOR', NULL, 'judged', 'lab/judge-1', '1+f3ad035e', NULL, '857592f3190d7d9a1939c066a1392402', '2026-12-31 12:08:00.783+00', 'SCORED'),
  ('5000000011', '1', '58e119bb8913f34223da57832b5634f7', NULL, '6aceb9bf02988c35498e7cd4dbb7f97e', NULL, NULL, NULL, NULL, 'helpful', 'BOOLEAN', '1', NULL, 'true', NULL, NULL, 'API', NULL, NULL, NULL, NULL, NULL, '2496d733da24d9a02f8f09bb463c6995', '2026-12-31 12:08:01.249+00', 'SCORED')),
"score_rollup_rows" AS (INSERT INTO "score_rollup" (project_id, minutes, start_time, named, by_model, "position", environment, release, name, status, model, score, scores, valued, value_sum, square_sum, lowest, highest, judged, pass_sum) VALUES
  ('1', '1440', '2026-12-31 00:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '15', '2026-12-31 11:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '15', '2026-12-31 11:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '15', '2026-12-31 11:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '15', '2026-12-31 11:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '240', '2026-12-31 08:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '240', '2026-12-31 08:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '240', '2026-12-31 08:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '240', '2026-12-31 08:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '60', '2026-12-31 11:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '60', '2026-12-31 11:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '60', '2026-12-31 11:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '60', '2026-12-31 11:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000')),
"scoring_rows" AS (INSERT INTO "scoring" (id, project_id, experiment_id, metrics_set_id, status, total, done, max_cost_usd, fresh_since, error, created_at, started_at, finished_at, for_comparison, shared_account, last_output_at, early_stop_id) VALUES
  ('1', '1', '1', NULL, 'COMPLETED', '1', '1', NULL, NULL, NULL, '2026-12-31 12:07:56.101+00', '2026-12-31 12:07:56.347+00', '2026-12-31 12:07:56.507+00', 'false', NULL, NULL, NULL),
  ('2', '1', '3', NULL, 'FAILED', '2', '2', NULL, NULL, 'f1: The evaluator threw Error: There is no result of "classification" for item "a". Score that metric too, or name another in "metric".', '2026-12-31 12:07:59.166+00', '2026-12-31 12:07:59.244+00', '2026-12-31 12:07:59.848+00', 'false', NULL, NULL, NULL),
  ('3', '1', '4', NULL, 'COMPLETED', '2', '2', NULL, NULL, NULL, '2026-12-31 12:08:00.034+00', '2026-12-31 12:08:00.201+00', '2026-12-31 12:08:00.328+00', 'false', NULL, NULL, '1')),
"search_backlog_rows" AS (INSERT INTO "search_backlog" (id, project_id, trace_row_ids, queued_at) VALUES
  ('4', '1', '{}', '2026-12-31 12:08:05.193+00')),
"sign_in_attempt_rows" AS (INSERT INTO "sign_in_attempt" (key, points, expire) VALUES
  ('account 9881a124c3153f4e2528c109d34a7f938e004fa0f0924f06519c1a46592a1f49', '0', '2026-12-31 12:23:02.07+00'),
  ('from 127.0.0.1', '0', '2026-12-31 12:23:02.066+00')),
"span_rows" AS (INSERT INTO "span" (trace_row_id, project_id, span_id, parent_span_id, name, kind, status, start_ms, duration_ms, model, input_tokens, output_tokens, cost_usd, facts, status_message, attributes, resource, events, links) VALUES
  ('5000000001', '1', '0000000000000001', NULL, 'step 1', 'SPAN', 'UNSET', '1798718798572', '100', NULL, NULL, NULL, NULL, '{"hasInput":true,"hasOutput":true}', NULL, '{"input.value":"Why?","output.value":"Because."}', '{}', '[]', NULL),
  ('5000000002', '1', '0000000000000001', NULL, 'step 1', 'SPAN', 'UNSET', '1798718798572', '100', NULL, NULL, NULL, NULL, '{"sessionId":"chat"}', NULL, '{"session.id":"chat"}', '{}', '[]', NULL),
  ('5000000003', '1', '0000000000000001', NULL, 'rolled up', 'SPAN', 'UNSET', '1798715198572', '100', NULL, NULL, NULL, NULL, '{}', NULL, '{}', '{}', '[]', NULL)),
"spend_account_rows" AS (INSERT INTO "spend_account" (project_id, name, cost_usd, unpriced_calls) VALUES
  ('1', 'live 2026-12-31', '0', '1'),
  ('1', 'scoring 2', '0', '1')),
"stale_mark_rows" AS (INSERT INTO "stale_mark" (id, project_id, start_time, trace_ids) VALUES
  ('5e55acc5-4c23-404c-962f-e3711ef2dd46', '1', '2026-12-31 12:00:00+00', NULL)),
"trace_rows" AS (INSERT INTO "trace" (id, project_id, trace_id, name, status, start_time, duration_ms, span_count, root_span_id, input_span_id, output_span_id, documents_span_id, environment, release, user_id, session_id, tags, metadata, model_calls, unpriced_calls, input_tokens, output_tokens, cost_usd, requests, binding_status, binding_error, experiment_id, live_note, updated_at, log_characters, session_incomplete, models, model_usage, call_costs) VALUES
  ('5000000001', '1', 'c9547a275f91163d0301a856b8908029', 'step 1', 'UNSET', '2026-12-31 12:06:38.572+00', '100', '1', '0000000000000001', '0000000000000001', '0000000000000001', NULL, NULL, NULL, NULL, NULL, '{}', NULL, '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 12:07:57.112+00', '0', 'false', '{}', '[]', '{}'),
  ('5000000002', '1', 'f273425d56d903299ea4ad38d34a7a93', 'step 1', 'UNSET', '2026-12-31 12:06:38.572+00', '100', '1', '0000000000000001', NULL, NULL, NULL, NULL, NULL, NULL, 'chat', '{}', NULL, '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'It has no input to score.', '2026-12-31 12:08:01.047+00', '0', 'false', '{}', '[]', '{}'),
  ('5000000003', '1', '6aceb9bf02988c35498e7cd4dbb7f97e', 'rolled up', 'UNSET', '2026-12-31 11:06:38.572+00', '100', '1', '0000000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'It has no input to score. It names no session, so no rule for sessions can take it.', '2026-12-31 12:08:01.164+00', '0', 'false', '{}', '[]', '{}'),
  ('5000000004', '1', '6aaae53e2008374e88feae3d38ab9c0c', '', 'UNSET', '2026-12-31 12:08:01.29+00', '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 12:08:01.296+00', '149', 'false', '{}', '[]', '{}')),
"trace_rollup_rows" AS (INSERT INTO "trace_rollup" (project_id, minutes, start_time, named, by_model, "position", environment, release, name, status, model, count, errors, duration_sum, model_calls, unpriced_calls, input_tokens, output_tokens, cost_usd, unread, bins, bin_counts) VALUES
  ('1', '1440', '2026-12-31 00:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '15', '2026-12-31 11:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '15', '2026-12-31 11:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '15', '2026-12-31 11:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '15', '2026-12-31 11:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '240', '2026-12-31 08:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '240', '2026-12-31 08:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '240', '2026-12-31 08:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '240', '2026-12-31 08:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '60', '2026-12-31 11:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '60', '2026-12-31 11:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '60', '2026-12-31 11:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '60', '2026-12-31 11:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}')),
"trace_value_rows" AS (INSERT INTO "trace_value" (project_id, field, sort_key, value, term, trace_row_id) VALUES
  ('1', 'NAME', 'rolled upsk3Ngz1S1zaw', 'rolled up', '1:=sk3Ngz1S1zaw', '5000000003'),
  ('1', 'NAME', 'step 11y1_GiLemFR9', 'step 1', '1:=1y1_GiLemFR9', '5000000002'),
  ('1', 'SESSION', 'chatA43e2wb2b1tD', 'chat', '1:=A43e2wb2b1tD', '5000000002')),
"trace_words_rows" AS (INSERT INTO "trace_words" (trace_row_id, words) VALUES
  ('5000000001', '''1:#c9547a275f91163d0301a856b8908029'' ''1:1'' ''1:=1y1_GiLemFR9'' ''1:because'' ''1:step'' ''1:why'''),
  ('5000000002', '''1:#chat'' ''1:#f273425d56d903299ea4ad38d34a7a93'' ''1:1'' ''1:=1y1_GiLemFR9'' ''1:=A43e2wb2b1tD'' ''1:step'''),
  ('5000000003', '''1:#6aceb9bf02988c35498e7cd4dbb7f97e'' ''1:=sk3Ngz1S1zaw'' ''1:rolled'' ''1:up''')),
"user_account_rows" AS (INSERT INTO "user_account" (id, email, email_verified, name, image, is_admin, created_at, updated_at, last_signed_in_at, disabled_at) VALUES
  ('1', 'reviewer-a@example.com', 'true', 'reviewer-a', NULL, 'false', '2026-12-31 12:08:01.822+00', '2026-12-31 12:08:01.822+00', '2026-12-31 12:08:02.973+00', NULL)),
"user_credential_rows" AS (INSERT INTO "user_credential" (id, user_id, provider_id, account_id, password, created_at, updated_at) VALUES
  ('1', '1', 'credential', '1', 'd53a04ec1c3d748415998f4740cc016d:1cbb6b14a1d3198013f55ca9b60e2cc14e391c30f652e726b415af8e68c774d81b59bb10daa26b7885dc9d911a22d2d18bf63aeaa7f2c8b73f25175863e19409', '2026-12-31 12:08:01.846+00', '2026-12-31 12:08:01.846+00')),
"user_session_rows" AS (INSERT INTO "user_session" (id, token, user_id, api_key_id, operator_proof, ip_address, user_agent, created_at, updated_at, expires_at) VALUES
  ('1', 'e4214c72c1626e990a852140a48c31110e55c972cdad040442b2fc401532e4c0', '1', NULL, NULL, '127.0.0.1', 'node', '2026-12-31 12:08:02.924+00', '2026-12-31 12:08:02.924+00', '2027-01-14 12:08:02.92+00')),
"waiting_log_rows" AS (INSERT INTO "waiting_log" (id, trace_row_id, span_id, events) VALUES
  ('1', '5000000004', '0000000000000001', '[{"name":"gen_ai.user.message","timeMs":1798718798572,"attributes":{"body":{"content":"Is my span here yet?"}},"logId":"2e409486b8f8b503f663bbda-1"}]')),
"waiting_session_rows" AS (INSERT INTO "waiting_session" (project_id, session_id, due_at) VALUES
  ('1', 'chat', '2027-01-07 12:08:01.047+00')),
"worker_rows" AS (INSERT INTO "worker" (id, abilities, seen_at) VALUES
  ('a-killed-worker', '{}', '2026-12-31 12:08:04.509+00'))
SELECT;
SELECT setval('activity_id_seq', 16);
SELECT setval('api_key_id_seq', 1);
SELECT setval('app_config_alias_id_seq', 1);
SELECT setval('app_config_id_seq', 1);
SELECT setval('arena_id_seq', 1);
SELECT setval('audit_id_seq', 1);
SELECT setval('dataset_id_seq', 2);
SELECT setval('early_stop_id_seq', 1);
SELECT setval('evalgraph_migrations_id_seq', 27);
SELECT setval('evaluation_run_id_seq', 4);
SELECT setval('evaluator_id_seq', 4);
SELECT setval('experiment_alias_id_seq', 1);
SELECT setval('experiment_alias_move_id_seq', 1);
SELECT setval('experiment_id_seq', 5);
SELECT setval('invitation_id_seq', 1);
SELECT setval('live_interaction_id_seq', 5000000002);
SELECT setval('live_rule_id_seq', 2);
SELECT setval('metrics_set_id_seq', 2);
SELECT setval('monitor_id_seq', 1);
SELECT setval('project_id_seq', 1);
SELECT setval('provider_call_id_seq', 1);
SELECT setval('release_decision_id_seq', 1);
SELECT setval('release_policy_id_seq', 1);
SELECT setval('remote_trigger_id_seq', 1);
SELECT setval('review_id_seq', 1);
SELECT setval('review_queue_id_seq', 1);
SELECT setval('review_queue_item_id_seq', 1);
SELECT setval('score_id_seq', 5000000011);
SELECT setval('scoring_id_seq', 3);
SELECT setval('search_backlog_id_seq', 4);
SELECT setval('trace_id_seq', 5000000004);
SELECT setval('user_account_id_seq', 1);
SELECT setval('user_credential_id_seq', 1);
SELECT setval('user_session_id_seq', 1);
SELECT setval('waiting_log_id_seq', 1);
