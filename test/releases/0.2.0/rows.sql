WITH
"activity_rows" AS (INSERT INTO "activity" (id, project_id, project_slug, action, subject_type, subject_id, subject_name, actor_kind, actor_id, actor_name, before, after, created_at) VALUES
  ('1', '1', 'test-142532fe', 'CREATED', 'Project', '1', 'test-142532fe', 'OPERATOR', NULL, NULL, NULL, NULL, '2026-12-31 13:11:00.786+00'),
  ('10', '1', 'test-142532fe', 'RECORDED', 'ReleaseDecision', '1', '7183d420-35f8-4bf9-bc41-e6838f2d7d4f', 'OPERATOR', NULL, NULL, NULL, '{"passed":true,"headline":"Gate passed: 7183d420-35f8-4bf9-bc41-e6838f2d7d4f, 1 check","policy":"quality: {min: 0}"}', '2026-12-31 13:11:04.727+00'),
  ('11', '1', 'test-142532fe', 'CREATED', 'MetricsSet', '2', 'live v1', 'OPERATOR', NULL, NULL, NULL, '{"metrics":"judged","metric judged":{"kind":"judged","config":{},"threshold":null,"enabled":true}}', '2026-12-31 13:11:07.751+00'),
  ('12', '1', 'test-142532fe', 'CREATED', 'LiveRule', '2', 'sessions', 'OPERATOR', NULL, NULL, NULL, '{"subject":"SESSION","filter":{},"quietSeconds":604800,"samplingRate":1,"enabled":true}', '2026-12-31 13:11:08.113+00'),
  ('13', NULL, NULL, 'CREATED', 'User', '1', 'reviewer-a@example.com', 'OPERATOR', NULL, NULL, NULL, '{"name":"reviewer-a","isAdmin":false,"disabled":false}', '2026-12-31 13:11:09.052+00'),
  ('14', '1', 'test-142532fe', 'CREATED', 'Member', NULL, 'reviewer-a@example.com', 'OPERATOR', NULL, NULL, NULL, '{"role":"REVIEWER"}', '2026-12-31 13:11:09.105+00'),
  ('15', '1', 'test-142532fe', 'CREATED', 'Invitation', NULL, 'reviewer-b@example.com', 'OPERATOR', NULL, NULL, NULL, '{"role":"VIEWER"}', '2026-12-31 13:11:09.133+00'),
  ('16', NULL, NULL, 'CREATED', 'PasswordReset', NULL, 'reviewer-a@example.com', 'OPERATOR', NULL, NULL, NULL, NULL, '2026-12-31 13:11:09.185+00'),
  ('2', '1', 'test-142532fe', 'CREATED', 'ReleasePolicy', '1', 'release v1', 'OPERATOR', NULL, NULL, NULL, '{"source":"quality: {min: 0}"}', '2026-12-31 13:11:02.258+00'),
  ('3', '1', 'test-142532fe', 'CHANGED', 'Dataset', '1', 'ab2101ca-7803-4174-bcd2-7a71c43165f4', 'OPERATOR', NULL, NULL, NULL, '{"webhookHost":"127.0.0.1:46233","newWebhookUrl":true,"newSecret":true}', '2026-12-31 13:11:02.301+00'),
  ('4', '1', 'test-142532fe', 'CREATED', 'ReviewQueue', '1', 'queue', 'OPERATOR', NULL, NULL, NULL, '{"name":"queue","reviewsPerItem":1,"blind":false,"questions":[{"name":"verdict","type":"LABEL","prompt":"Is the answer good?","required":true,"options":["pass","fail"],"passing":["pass"]},{"name":"note","type":"TEXT","prompt":"Note","required":false}]}', '2026-12-31 13:11:02.924+00'),
  ('5', '1', 'test-142532fe', 'CREATED', 'Monitor', '1', 'errors', 'OPERATOR', NULL, NULL, NULL, '{"figure":"ERROR_RATE","filter":{},"bound":0.05,"unit":"USER","quietSeconds":300,"falseAlarmsPerYear":1,"webhookHost":"127.0.0.1:46233","webhookFormat":"JSON"}', '2026-12-31 13:11:03.771+00'),
  ('6', '1', 'test-142532fe', 'CREATED', 'LiveRule', '1', 'all', 'OPERATOR', NULL, NULL, NULL, '{"subject":"TRACE","filter":{},"samplingRate":1,"enabled":true}', '2026-12-31 13:11:03.843+00'),
  ('7', '1', 'test-142532fe', 'CREATED', 'ApiKey', '1', 'key', 'OPERATOR', NULL, NULL, NULL, '{"prefix":"eg_o2Wptye","scopes":"READ"}', '2026-12-31 13:11:03.94+00'),
  ('8', '1', 'test-142532fe', 'MOVED', 'AppConfigAlias', '1', 'live', 'OPERATOR', NULL, NULL, NULL, '{"appConfig":"bot v1"}', '2026-12-31 13:11:04.271+00'),
  ('9', '1', 'test-142532fe', 'MOVED', 'ExperimentAlias', '1', 'main', 'OPERATOR', NULL, NULL, NULL, '{"experiment":"7183d420-35f8-4bf9-bc41-e6838f2d7d4f","experimentId":"RXhwZXJpbWVudDox"}', '2026-12-31 13:11:04.394+00')),
"api_key_rows" AS (INSERT INTO "api_key" (id, project_id, name, prefix, hash, scopes, created_at, last_used_at, revoked_at, creator_id) VALUES
  ('1', '1', 'key', 'eg_o2Wptye', '72ae493d78082c1d7e610aabb81afe48e06e5f2fa7b12bea22e93e8351b07537', '{READ}', '2026-12-31 13:11:03.922+00', NULL, NULL, NULL)),
"app_config_rows" AS (INSERT INTO "app_config" (id, project_id, name, version, description, prompt, model, retrieval, content_hash, created_at) VALUES
  ('1', '1', 'bot', '1', NULL, '{}', '{}', '{}', 'a4a5dc6cc95d9ea0a5bc3c9572c0f476844ad46cba24d01b8227faf2bc430b8b', '2026-12-31 13:11:02.181+00')),
"app_config_alias_rows" AS (INSERT INTO "app_config_alias" (id, project_id, name, app_config_id, updated_at) VALUES
  ('1', '1', 'live', '1', '2026-12-31 13:11:04.249+00')),
"arena_rows" AS (INSERT INTO "arena" (id, project_id, dataset_id, name, label, description, status, stop_reason, version, config, criteria, plan, round, measures, ranking, created_at, finished_at, scored_round, lease_holder, leased_until, pairwise, stop_early, shuffle_seed) VALUES
  ('1', '1', '1', 'arena', NULL, NULL, 'RUNNING', NULL, '0.2.0', '{}', '{"weights":[{"name":"accuracy","value":1}],"scales":[],"constraints":{},"tieBreaker":"accuracy","confidence":0.95}', NULL, '1', NULL, NULL, '2026-12-31 13:11:03.116+00', NULL, '0', NULL, NULL, NULL, 'false', NULL)),
"arena_entry_rows" AS (INSERT INTO "arena_entry" (arena_id, key, experiment_id, model, provider, label, card, stop_reason, drop_reason) VALUES
  ('1', 'm', '2', 'm', NULL, NULL, NULL, NULL, NULL)),
"audit_rows" AS (INSERT INTO "audit" (id, project_id, kind, judge_model, prompt_version, since, population, population_passed, created_at, run_id) VALUES
  ('1', '1', 'tone', 'm', '1', '2026-10-02 13:11:03.652+00', '1', '1', '2026-12-31 13:11:03.663+00', NULL)),
"audit_item_rows" AS (INSERT INTO "audit_item" (audit_id, "position", score_id, item_position, trial) VALUES
  ('1', '1', '5000000001', NULL, NULL)),
"dataset_rows" AS (INSERT INTO "dataset" (id, project_id, name, description, metadata, task_type, latest_version, remote_url, remote_payload, remote_secret, last_position, created_at, updated_at, import_settings) VALUES
  ('1', '1', 'ab2101ca-7803-4174-bcd2-7a71c43165f4', NULL, NULL, NULL, '1', 'http://127.0.0.1:46233/v1', NULL, 'whsec_c6ca8971d538d5bcc9255d60634e9ca4c680428b1d7351b68913692fee9691fc', '1', '2026-12-31 13:11:00.847+00', '2026-12-31 13:11:02.308+00', NULL),
  ('2', '1', '683f19c7-a5d3-441f-a7f5-84b516003a17', NULL, NULL, NULL, '2', NULL, NULL, NULL, '3', '2026-12-31 13:11:04.839+00', '2026-12-31 13:11:08.565+00', NULL)),
"dataset_version_rows" AS (INSERT INTO "dataset_version" (dataset_id, number, item_count, frozen_at, created_at) VALUES
  ('1', '1', '1', '2026-12-31 13:11:01.117+00', '2026-12-31 13:11:00.847+00'),
  ('2', '1', '2', '2026-12-31 13:11:05.017+00', '2026-12-31 13:11:04.839+00'),
  ('2', '2', '3', '2026-12-31 13:11:08.666+00', '2026-12-31 13:11:08.092+00')),
"early_stop_rows" AS (INSERT INTO "early_stop" (id, experiment_id, baseline_id, scoring_id, run_ids, policy, follows, why_no_pass, seed, positions, weights, unit_lengths, chosen_units, status, allowance, looked_at, counted, notes, verdict, created_at, closed_at) VALUES
  ('1', '4', NULL, '3', '{4}', 'exact: {min: 1}', 'false', NULL, '1', '{1,2}', '{1,1}', '{1,1}', '0', 'NOT_STOPPED', '2', '0', '0', '{}', NULL, '2026-12-31 13:11:06.973+00', '2026-12-31 13:11:07.648+00')),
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
  ('1', '1', '1', 'SCORED', '1', '0.413', 'true', 'false', 'false', NULL, NULL, NULL, NULL),
  ('3', '1', '1', 'SCORED', '0.5', '4.9', 'true', 'false', 'false', NULL, NULL, NULL, '{"model":"lab/judge-1","prompt_version":"1+f3ad035e"}'),
  ('3', '2', '1', 'SCORED', '0', NULL, 'false', 'true', 'false', NULL, 'The application failed: Timed out.', NULL, NULL),
  ('4', '1', '1', 'SCORED', '0', '0.372', 'false', 'false', 'false', NULL, 'Expected "yes", got "no".', NULL, NULL),
  ('4', '2', '1', 'SCORED', '0', NULL, 'false', 'true', 'false', NULL, 'No output was recorded.', NULL, NULL)),
"evaluation_run_rows" AS (INSERT INTO "evaluation_run" (id, project_id, experiment_id, scoring_id, evaluator_id, name, source, kind, plugin_version, source_hash, built_in, uses, judge_model, embedding_model, prompt_version, retry_of_id, config, threshold, status, error, skip_reason, stale, total, scored, skipped, errors, missing, mean, pass_rate, statistics, model_calls, cached_calls, unpriced_calls, input_tokens, output_tokens, cost_usd, created_at, started_at, finished_at, for_comparison, parts, saw_reasoning, pairwise, baseline_id, better_when, early_stop_id, not_run) VALUES
  ('1', '1', '1', '1', '1', 'quality', 'SERVER', 'exact_match', '1.1.0', '46338e07f12360634e9b396622ba7dad098102a2f85ea3f871fc484646de7877', 'true', '{}', NULL, NULL, NULL, NULL, '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, 'COMPLETED', NULL, NULL, 'false', '1', '1', '0', '0', '0', '1', '1', '{"items": 1, "passed": 1, "metrics": {}, "interval": {"low": 0.20654931437723745, "high": 1}, "histogram": [0, 0, 0, 0, 0, 0, 0, 0, 0, 1], "flakyItems": 0, "trialRates": [{"k": 1, "items": 1, "passAtK": 1, "passAllK": 1}]}', '0', '0', '0', '0', '0', '0', '2026-12-31 13:11:01.443+00', '2026-12-31 13:11:01.805+00', '2026-12-31 13:11:01.941+00', 'false', NULL, 'false', 'false', NULL, NULL, NULL, '0'),
  ('2', '1', '2', NULL, NULL, 'accuracy', 'CLIENT', 'client', NULL, NULL, 'false', '{}', NULL, NULL, NULL, NULL, '{}', NULL, 'COMPLETED', NULL, NULL, 'false', '1', '0', '0', '0', '0', NULL, NULL, NULL, '0', '0', '0', '0', '0', '0', '2026-12-31 13:11:03.163+00', '2026-12-31 13:11:03.158+00', NULL, 'false', NULL, NULL, 'false', NULL, NULL, NULL, '0'),
  ('3', '1', '3', '2', '2', 'judged', 'SERVER', 'judged', '1', 'f47c1bec187e0580fe8f974edad9ca561699be3c2e532fef9e8ab22c72219971', 'false', '{judge}', 'lab/judge-1', NULL, '1+f3ad035e', NULL, '{}', NULL, 'COMPLETED', NULL, NULL, 'false', '2', '2', '0', '0', '1', '0.25', '0.5', '{"items": 2, "passed": 1, "metrics": {}, "interval": {"low": 0.05185510945175398, "high": 0.7769547767949195}, "histogram": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0], "flakyItems": 0, "trialRates": [{"k": 1, "items": 2, "passAtK": 0.5, "passAllK": 0.5}]}', '1', '0', '1', '1000', '100', '0', '2026-12-31 13:11:05.472+00', '2026-12-31 13:11:05.567+00', '2026-12-31 13:11:06.274+00', 'false', NULL, 'false', 'false', NULL, NULL, NULL, '0'),
  ('4', '1', '4', '3', '4', 'exact', 'SERVER', 'exact_match', '1.1.0', '46338e07f12360634e9b396622ba7dad098102a2f85ea3f871fc484646de7877', 'true', '{}', NULL, NULL, NULL, NULL, '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, 'COMPLETED', NULL, NULL, 'false', '2', '2', '0', '0', '1', '0', '0', '{"items": 2, "passed": 0, "metrics": {}, "interval": {"low": 0, "high": 0.6576197724933469}, "histogram": [2, 0, 0, 0, 0, 0, 0, 0, 0, 0], "flakyItems": 0, "trialRates": [{"k": 1, "items": 2, "passAtK": 0, "passAllK": 0}]}', '0', '0', '0', '0', '0', '0', '2026-12-31 13:11:06.891+00', '2026-12-31 13:11:07.2+00', '2026-12-31 13:11:07.406+00', 'false', NULL, 'false', 'false', NULL, NULL, NULL, '0')),
"evaluator_rows" AS (INSERT INTO "evaluator" (id, project_id, name, version, description, kind, config, threshold, created_at) VALUES
  ('1', '1', 'quality', '1', NULL, 'exact_match', '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, '2026-12-31 13:11:01.038+00'),
  ('2', '1', 'judged', '1', NULL, 'judged', '{}', NULL, '2026-12-31 13:11:05.201+00'),
  ('3', '1', 'f1', '1', NULL, 'macro_f1', '{"metric":"classification"}', NULL, '2026-12-31 13:11:05.317+00'),
  ('4', '1', 'exact', '1', NULL, 'exact_match', '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, '2026-12-31 13:11:06.796+00')),
"experiment_rows" AS (INSERT INTO "experiment" (id, project_id, dataset_id, dataset_version_number, name, description, metadata, status, trials, item_count, output_count, failed_output_count, usage, baseline_id, metrics_set_id, app_config_id, model_config, parameters, run_key, version_label, git_commit, git_branch, git_dirty, git_remote_url, created_at, early_stop_id) VALUES
  ('1', '1', '1', '1', '7183d420-35f8-4bf9-bc41-e6838f2d7d4f', NULL, NULL, 'COMPLETED', '1', '1', '1', '0', '{"timedOutputs":0,"meanLatencyMs":null,"untimedFailures":0,"p50LatencyMs":null,"p95LatencyMs":null,"pricedOutputs":0,"meanCostUsd":null,"totalCostUsd":null,"inputTokens":null,"outputTokens":null}', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:11:01.07+00', NULL),
  ('2', '1', '1', '1', 'arena/m', NULL, NULL, 'CREATED', '1', '1', '0', '0', NULL, NULL, NULL, NULL, '{"model":"m","provider":null,"params":{},"setup":{}}', '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:11:03.13+00', NULL),
  ('3', '1', '2', '1', '54c65116-dc16-49cd-a7c3-2e76dde94191', NULL, NULL, 'FAILED', '1', '2', '2', '1', '{"timedOutputs":1,"meanLatencyMs":0.1,"untimedFailures":1,"p50LatencyMs":0.1,"p95LatencyMs":0.1,"pricedOutputs":0,"meanCostUsd":null,"totalCostUsd":null,"inputTokens":null,"outputTokens":null}', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:11:05.01+00', NULL),
  ('4', '1', '2', '1', '83b68710-425c-47f3-ab17-290498452c68', NULL, NULL, 'COMPLETED', '1', '2', '1', '0', '{"timedOutputs":0,"meanLatencyMs":null,"untimedFailures":0,"p50LatencyMs":null,"p95LatencyMs":null,"pricedOutputs":0,"meanCostUsd":null,"totalCostUsd":null,"inputTokens":null,"outputTokens":null}', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:11:06.657+00', '1'),
  ('5', '1', '2', '2', 'from-langfuse', NULL, NULL, 'CREATED', '1', '3', '0', '0', NULL, NULL, NULL, NULL, NULL, '{}', '4c51288f7adfb083', NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:11:08.658+00', NULL)),
"experiment_alias_rows" AS (INSERT INTO "experiment_alias" (id, project_id, name, experiment_id, updated_at) VALUES
  ('1', '1', 'main', '1', '2026-12-31 13:11:04.385+00')),
"experiment_alias_move_rows" AS (INSERT INTO "experiment_alias_move" (id, project_id, alias, experiment_id, experiment_name, previous_name, note, moved_by, created_at) VALUES
  ('1', '1', 'main', '1', '7183d420-35f8-4bf9-bc41-e6838f2d7d4f', NULL, NULL, NULL, '2026-12-31 13:11:04.37+00')),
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
  ('1', '1ec3b2ab94a81d1f44dc6cb451150fb9178fb29c12c0dc40ef547a6cbfcab36a', 'true')),
"invitation_rows" AS (INSERT INTO "invitation" (id, project_id, email, role, hash, vouched, invited_by, inviter_id, api_key_id, created_at, expires_at) VALUES
  ('1', '1', 'reviewer-b@example.com', 'VIEWER', '95a9359baf32f0ae865a45a2dd0f67e2921fbc2077fb169949e3f8df0f8e65e3', 'true', NULL, NULL, NULL, '2026-12-31 13:11:09.125+00', '2027-01-07 13:11:09.111+00')),
"item_revision_rows" AS (INSERT INTO "item_revision" (dataset_id, "position", since, until, key, archived, input, expected_output, context, metadata, tags, weight, eval_type, source, content_hash, created_at) VALUES
  ('1', '1', '1', '2147483647', 'c0', 'false', '0', '"yes"', NULL, NULL, '{}', '1', NULL, NULL, 'a5e54cfd50ca1628d521c45abfa6dd86', '2026-12-31 13:11:00.886+00'),
  ('2', '1', '1', '2147483647', 'a', 'false', E'{"question":"Où est l''\\"été\\" \\\\ 夏?","scan":"@@@media:type=image/png|id=PThSpk0PCJjS3ZKksIVrLu@@@"}', '"yes"', NULL, '{"none":null}', '{"x,y"}', '1', NULL, NULL, '3c91b9052e7f5dab3d934978e6482e71', '2026-12-31 13:11:04.868+00'),
  ('2', '2', '1', '2', 'b', 'false', '"Why?"', '"no"', NULL, NULL, '{}', '1', NULL, NULL, 'd8b3658bc5d8b64f70d509ba2b582955', '2026-12-31 13:11:04.868+00'),
  ('2', '2', '2', '2147483647', 'b', 'false', '"Why not?"', '"no"', NULL, NULL, '{}', '1', NULL, NULL, 'bb24cbc4686b062287e8247a648f6fc6', '2026-12-31 13:11:08.058+00'),
  ('2', '3', '2', '2147483647', '1cee890a-764e-46f3-8380-97afe8dc5708', 'false', '"How?"', NULL, NULL, NULL, '{}', '1', NULL, NULL, '42b5b4447ed82b9a11314610c1612e31', '2026-12-31 13:11:08.511+00')),
"live_interaction_rows" AS (INSERT INTO "live_interaction" (id, project_id, key, external_id, question, answer, tool_calls, history, documents, metadata, trace_id, metrics_set_id, judge_status, round, created_at, scored_at, updated_at, subject, span_id, session_id, fingerprint) VALUES
  ('5000000001', '1', '7f43401d-6a50-4e35-8c83-dead1df304f2', NULL, 'Why?', 'Because.', NULL, NULL, NULL, NULL, NULL, NULL, 'SCORED', '1', '2026-12-31 13:11:03.865+00', '2026-12-31 13:11:04.435+00', '2026-12-31 13:11:04.538+00', 'INTERACTION', NULL, NULL, NULL),
  ('5000000002', '1', 'f06e39bc-9668-41d4-8391-5327979a26ca', NULL, 'Open?', 'No.', NULL, NULL, NULL, NULL, NULL, '2', 'SCORED', '1', '2026-12-31 13:11:07.764+00', '2026-12-31 13:11:07.916+00', '2026-12-31 13:11:07.949+00', 'INTERACTION', NULL, NULL, NULL)),
"live_rule_rows" AS (INSERT INTO "live_rule" (id, project_id, name, filter, sampling_rate, metrics_set_id, enabled, created_at, subject, span_filter, quiet_seconds) VALUES
  ('1', '1', 'all', '{}', '1', NULL, 'true', '2026-12-31 13:11:03.815+00', 'TRACE', NULL, NULL),
  ('2', '1', 'sessions', '{}', '1', NULL, 'true', '2026-12-31 13:11:08.105+00', 'SESSION', NULL, '604800')),
"media_rows" AS (INSERT INTO "media" (project_id, media_id, content_type, content_length, content, created_at) VALUES
  ('1', 'PThSpk0PCJjS3ZKksIVrLu', 'image/png', '4', E'\\x00275cff', '2026-12-31 13:11:04.781+00')),
"membership_rows" AS (INSERT INTO "membership" (project_id, user_id, role, created_at) VALUES
  ('1', '1', 'REVIEWER', '2026-12-31 13:11:09.077+00')),
"metrics_set_rows" AS (INSERT INTO "metrics_set" (id, project_id, name, version, description, is_project_default, created_at, updated_at) VALUES
  ('1', '1', 'Default', '1', 'Retrieval, answer quality and latency for a RAG application.', 'true', '2026-12-31 13:11:04.069+00', '2026-12-31 13:11:04.069+00'),
  ('2', '1', 'live', '1', NULL, 'false', '2026-12-31 13:11:07.733+00', '2026-12-31 13:11:07.733+00')),
"metrics_set_entry_rows" AS (INSERT INTO "metrics_set_entry" (metrics_set_id, name, "position", kind, config, threshold, enabled, evaluator_id, is_default, created_at) VALUES
  ('1', 'context_precision', '3', 'context_precision', '{}', '0.7', 'true', NULL, 'true', '2026-12-31 13:11:04.094+00'),
  ('1', 'correctness', '6', 'correctness', '{}', '0.7', 'true', NULL, 'true', '2026-12-31 13:11:04.094+00'),
  ('1', 'groundedness', '5', 'groundedness', '{}', '0.7', 'true', NULL, 'true', '2026-12-31 13:11:04.094+00'),
  ('1', 'hit_at_k', '0', 'hit_at_k', '{"k":5}', '0.8', 'true', NULL, 'true', '2026-12-31 13:11:04.094+00'),
  ('1', 'latency', '7', 'latency', '{"max_ms":5000}', NULL, 'true', NULL, 'true', '2026-12-31 13:11:04.094+00'),
  ('1', 'mrr', '2', 'mrr', '{"k":5}', '0.5', 'true', NULL, 'true', '2026-12-31 13:11:04.094+00'),
  ('1', 'must_contain', '4', 'must_contain', '{}', '1', 'true', NULL, 'true', '2026-12-31 13:11:04.094+00'),
  ('1', 'recall_at_k', '1', 'recall_at_k', '{"k":5}', '0.8', 'true', NULL, 'true', '2026-12-31 13:11:04.094+00'),
  ('2', 'judged', '0', 'judged', '{}', NULL, 'true', NULL, 'false', '2026-12-31 13:11:07.738+00')),
"model_response_rows" AS (INSERT INTO "model_response" (project_id, key, response, created_at) VALUES
  ('1', '35669a5b8f8283dd6bc3e779fc9a9ca2115f5b0a3db9e695ece8b6b7ec0eb77f', '{"score":0.5}', '2026-12-31 13:11:06.189+00'),
  ('1', '404287a8a7e50eb46567181e8212fd21068f77d80abca833832e43504484dadc', '{"score":0.5}', '2026-12-31 13:11:07.897+00')),
"monitor_rows" AS (INSERT INTO "monitor" (id, project_id, name, watch, level, false_alarms_per_year, silence_seconds, webhook_url, webhook_format, webhook_secret, paused, progress, checked_until, read_from, due_at) VALUES
  ('1', '1', 'errors', '{"figure":"ERROR_RATE","scoreName":null,"scale":null,"percentile":null,"filter":{},"bound":0.05,"earlier":null,"unit":"USER","quietSeconds":300}', '{"limit":0.05,"threshold":null,"earlier":null}', '1', NULL, 'http://127.0.0.1:46233/v1', 'JSON', 'whsec_0a530b4ec6765a0a14241ce51237b116e288932cf17690efc4fefa4622cc291b', 'false', '{"detectors":{"WORSE":{"firing":false,"bets":[],"at":1798722663748},"UNMEASURED":{"firing":false,"bets":[],"at":1798722663748}},"recent":{"WORSE":[],"UNMEASURED":[]},"lastFailure":null,"scored":{"results":1,"traces":100},"silence":null,"lastTrafficAt":1798722668305}', '2026-12-31 13:11:10.5+00', '2026-12-31 13:11:05.5+00', '2999-01-01 00:00:00+00')),
"monitor_event_rows" AS (INSERT INTO "monitor_event" (monitor_id, sequence, kind, alarm, message, at, delivery_id, status, attempts, first_tried_at, response_status, error) VALUES
  ('1', '1', 'TEST', NULL, 'This is only a test. The error rate should be at most 5%.', '2026-12-31 13:11:10.224+00', 'dabbd97b-01f1-4d47-8525-b6211ac32249', 'DELIVERED', '1', '2026-12-31 13:11:10.397+00', '200', NULL)),
"monitor_sample_rows" AS (INSERT INTO "monitor_sample" (monitor_id, key, unit, value, failure, started_at, seen_at, counted) VALUES
  ('1', 'trace 8308cc40b840b2bc741dab41be395828', 'trace 8308cc40b840b2bc741dab41be395828', '0', NULL, '2026-12-31 12:09:36.076+00', '2026-12-31 13:11:08.305+00', 'false'),
  ('1', 'trace f71c8a366ce51d689ad2f4b732127705', 'session chat', '0', NULL, '2026-12-31 13:09:36.076+00', '2026-12-31 13:11:08.13+00', 'false')),
"output_rows" AS (INSERT INTO "output" (experiment_id, "position", trial, output, documents, tool_calls, latency_ms, input_tokens, output_tokens, total_tokens, cost_usd, attempts, error, metadata, trace_id, span_id, failed, recorded_at, transcript, span_count, simulation) VALUES
  ('1', '1', '1', '"yes"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', '2026-12-31 13:11:01.201+00', NULL, NULL, NULL),
  ('3', '1', '1', '"yes"', NULL, NULL, '0.1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', '2026-12-31 13:11:05.104+00', NULL, NULL, NULL),
  ('3', '2', '1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'Timed out.', NULL, NULL, NULL, 'true', '2026-12-31 13:11:05.104+00', NULL, NULL, NULL),
  ('4', '1', '1', '"no"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', '2026-12-31 13:11:06.691+00', NULL, NULL, NULL)),
"password_reset_rows" AS (INSERT INTO "password_reset" (user_id, hash, issuer_id, api_key_id, expires_at) VALUES
  ('1', '9490d9ac1fd538c369ee47978e7e7922f1a2474614df278188fddfd4d39682c3', NULL, NULL, '2027-01-01 13:11:09.147+00')),
"pending_try_rows" AS (INSERT INTO "pending_try" (id, request, taken, answer, created_at) VALUES
  ('abandoned', '{}', 'false', NULL, '2026-12-31 13:11:11.976+00')),
"project_rows" AS (INSERT INTO "project" (id, slug, name, description, created_at) VALUES
  ('1', 'test-142532fe', 'test-142532fe', NULL, '2026-12-31 13:11:00.768+00')),
"prompt_run_rows" AS (INSERT INTO "prompt_run" (experiment_id, scoring_id, max_cost_usd, concurrency, error) VALUES
  ('1', '1', NULL, '8', NULL)),
"provider_call_rows" AS (INSERT INTO "provider_call" (id, provider, expires_at) VALUES
  ('1', 'lab', '2026-12-31 13:11:11.967+00')),
"rate_allowance_rows" AS (INSERT INTO "rate_allowance" (name, full_at) VALUES
  ('["lab","http://127.0.0.1:46233/v1"] requests', '2026-12-31 13:11:07.879+00')),
"release_decision_rows" AS (INSERT INTO "release_decision" (id, project_id, experiment_id, baseline_id, policy_id, policy_source, passed, headline, evidence, promoted_alias, note, decided_by, created_at) VALUES
  ('1', '1', '1', NULL, '1', 'quality: {min: 0}', 'true', 'Gate passed: 7183d420-35f8-4bf9-bc41-e6838f2d7d4f, 1 check', '{"checks":[{"name":"quality.min","status":"PASSED","actual":1,"threshold":0,"reason":"The mean of quality is 1.000, which meets the minimum of 0.","experimentId":1}],"notes":[],"metrics":[],"runIds":[1]}', NULL, NULL, NULL, '2026-12-31 13:11:04.707+00')),
"release_policy_rows" AS (INSERT INTO "release_policy" (id, project_id, name, version, description, source, created_at) VALUES
  ('1', '1', 'release', '1', NULL, 'quality: {min: 0}', '2026-12-31 13:11:02.238+00')),
"remote_trigger_rows" AS (INSERT INTO "remote_trigger" (id, project_id, dataset_id, url, body, status, attempts, response_status, error, created_at, finished_at) VALUES
  ('1', '1', '1', 'http://127.0.0.1:46233/v1', '{"projectId":"UHJvamVjdDox","projectSlug":"test-142532fe","datasetId":"RGF0YXNldDox","datasetName":"ab2101ca-7803-4174-bcd2-7a71c43165f4","datasetVersion":1,"payload":null}', 'DELIVERED', '1', '200', NULL, '2026-12-31 13:11:03.201+00', '2026-12-31 13:11:03.495+00')),
"review_rows" AS (INSERT INTO "review" (id, project_id, score_id, trace_id, span_id, run_id, "position", trial, verdict, corrected_explanation, label, score, comment, reviewer, created_at, subject, queue_item_id, answers, recorded, reviewer_key, settles, counts, edited_at, edited_by) VALUES
  ('1', '1', '5000000001', NULL, NULL, NULL, NULL, NULL, 'AGREE', NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:11:03.526+00', 'score:5000000001', NULL, NULL, NULL, 'name:d41d8cd98f00b204e9800998ecf8427e', 'false', 'true', NULL, NULL)),
"review_lease_rows" AS (INSERT INTO "review_lease" (project_id, subject, holder, skipped, expires_at) VALUES
  ('1', 'score:1', 'gone', 'false', '2026-12-31 13:11:11.979+00')),
"review_queue_rows" AS (INSERT INTO "review_queue" (id, project_id, name, instructions, subject, questions, reviews_per_item, blind, seed, created_at) VALUES
  ('1', '1', 'queue', NULL, 'TRACE', '[{"name":"verdict","type":"LABEL","prompt":"Is the answer good?","required":true,"options":["pass","fail"],"passing":["pass"]},{"name":"note","type":"TEXT","prompt":"Note","required":false}]', '1', 'false', 'ac6e5754', '2026-12-31 13:11:02.881+00')),
"review_queue_item_rows" AS (INSERT INTO "review_queue_item" (id, project_id, queue_id, key, trace_id, span_id, session_id, experiment_id, baseline_id, run_id, "position", trial, case_key, swapped, excerpt, copy, verdicts, review_count, disagreed, disputed, settled, created_at) VALUES
  ('1', '1', '1', 'trace:b7f2aab5fc6758753484e1a0c675bfec', 'b7f2aab5fc6758753484e1a0c675bfec', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', 'Why?', '{"input":"Why?","metadata":{},"output":"Because.","transcript":[{"role":"user","content":"Why?"},{"role":"assistant","content":"Because."}]}', '{}', '0', 'false', 'false', 'false', '2026-12-31 13:11:02.99+00')),
"rollup_block_rows" AS (INSERT INTO "rollup_block" (project_id, minutes, start_time, named) VALUES
  ('1', '1440', '2026-12-31 00:00:00+00', 'true'),
  ('1', '15', '2026-12-31 12:00:00+00', 'true'),
  ('1', '240', '2026-12-31 12:00:00+00', 'true'),
  ('1', '60', '2026-12-31 12:00:00+00', 'true')),
"rollup_lock_rows" AS (INSERT INTO "rollup_lock" (project_id) VALUES
  ('1')),
"run_evaluation_rows" AS (INSERT INTO "run_evaluation" (scoring_id, name, kind, plugin_version, source_hash, config, status, error, skip_reason, run_ids, figures, saw_reasoning) VALUES
  ('2', 'f1', 'macro_f1', '1.1.0', '99a82276ffe244842ddd17e84d81506d9318c41c0da1ee82364fdffe43a036d1', '{"metric":"classification"}', 'FAILED', 'The evaluator threw Error: There is no result of "classification" for item "a". Score that metric too, or name another in "metric".', NULL, '{3}', NULL, 'false')),
"run_item_rows" AS (INSERT INTO "run_item" (project_id, trace_id, span_id, experiment_id, item_key, trial, recorded) VALUES
  ('1', 'b6937c089b8c3ee5b4300ce3da3b3327', '', '5', '1cee890a-764e-46f3-8380-97afe8dc5708', '1', 'false')),
"score_rows" AS (INSERT INTO "score" (id, project_id, current_key, external_id, trace_id, span_id, interaction_key, run_key, session_id, name, type, value, label, passed, explanation, metadata, source, author, kind, judge_model, prompt_version, cost_usd, content_hash, created_at, status) VALUES
  ('5000000001', '1', '6eeb99c99005f43d6ad295c0d36cae9f', NULL, 'b7f2aab5fc6758753484e1a0c675bfec', NULL, NULL, NULL, NULL, 'tone', 'BOOLEAN', '1', NULL, 'true', NULL, NULL, 'API', NULL, 'tone', 'm', '1', NULL, 'bd0aa67a99318a9cd5254d43c161aa10', '2026-12-31 13:11:02.718+00', 'SCORED'),
  ('5000000002', '1', NULL, NULL, NULL, NULL, '7f43401d-6a50-4e35-8c83-dead1df304f2', NULL, NULL, 'hit_at_k', 'NUMERIC', NULL, NULL, NULL, 'The item has no metadata.expected_doc_ids.', NULL, 'EVALUATOR', NULL, 'hit_at_k', NULL, NULL, NULL, '', '2026-12-31 13:11:04.435+00', 'SKIPPED'),
  ('5000000003', '1', NULL, NULL, NULL, NULL, '7f43401d-6a50-4e35-8c83-dead1df304f2', NULL, NULL, 'recall_at_k', 'NUMERIC', NULL, NULL, NULL, 'The item has no metadata.expected_doc_ids.', NULL, 'EVALUATOR', NULL, 'recall_at_k', NULL, NULL, NULL, '', '2026-12-31 13:11:04.435+00', 'SKIPPED'),
  ('5000000004', '1', NULL, NULL, NULL, NULL, '7f43401d-6a50-4e35-8c83-dead1df304f2', NULL, NULL, 'mrr', 'NUMERIC', NULL, NULL, NULL, 'The item has no metadata.expected_doc_ids.', NULL, 'EVALUATOR', NULL, 'mrr', NULL, NULL, NULL, '', '2026-12-31 13:11:04.435+00', 'SKIPPED'),
  ('5000000005', '1', NULL, NULL, NULL, NULL, '7f43401d-6a50-4e35-8c83-dead1df304f2', NULL, NULL, 'context_precision', 'NUMERIC', NULL, NULL, NULL, 'It needs an expected output, which live traffic lacks.', NULL, 'EVALUATOR', NULL, 'context_precision', NULL, NULL, NULL, '', '2026-12-31 13:11:04.435+00', 'SKIPPED'),
  ('5000000006', '1', NULL, NULL, NULL, NULL, '7f43401d-6a50-4e35-8c83-dead1df304f2', NULL, NULL, 'must_contain', 'NUMERIC', NULL, NULL, NULL, 'The item has no metadata.must_contain.', NULL, 'EVALUATOR', NULL, 'must_contain', NULL, NULL, NULL, '', '2026-12-31 13:11:04.435+00', 'SKIPPED'),
  ('5000000007', '1', NULL, NULL, NULL, NULL, '7f43401d-6a50-4e35-8c83-dead1df304f2', NULL, NULL, 'groundedness', 'NUMERIC', NULL, NULL, NULL, 'The sample has no documents, which groundedness needs.', NULL, 'EVALUATOR', NULL, 'groundedness', NULL, NULL, NULL, '', '2026-12-31 13:11:04.435+00', 'SKIPPED'),
  ('5000000008', '1', NULL, NULL, NULL, NULL, '7f43401d-6a50-4e35-8c83-dead1df304f2', NULL, NULL, 'correctness', 'NUMERIC', NULL, NULL, NULL, 'It needs an expected output, which live traffic lacks.', NULL, 'EVALUATOR', NULL, 'correctness', NULL, NULL, NULL, '', '2026-12-31 13:11:04.435+00', 'SKIPPED'),
  ('5000000009', '1', NULL, NULL, NULL, NULL, '7f43401d-6a50-4e35-8c83-dead1df304f2', NULL, NULL, 'latency', 'NUMERIC', NULL, NULL, NULL, 'The sample has no latencyMs, which latency needs.', NULL, 'EVALUATOR', NULL, 'latency', NULL, NULL, NULL, '', '2026-12-31 13:11:04.435+00', 'SKIPPED'),
  ('5000000010', '1', '26f4b73d188f37d86d3d08a68c3544a4', NULL, NULL, NULL, 'f06e39bc-9668-41d4-8391-5327979a26ca', NULL, NULL, 'judged', 'NUMERIC', '0.5', NULL, 'true', NULL, '{"model":"lab/judge-1","prompt_version":"1+f3ad035e"}', 'EVALUATOR', NULL, 'judged', 'lab/judge-1', '1+f3ad035e', NULL, '58895e17d1e94396b392cc63120d3e5a', '2026-12-31 13:11:07.916+00', 'SCORED'),
  ('5000000011', '1', '506327f354dc44c7aa413d560d98b96f', NULL, '8308cc40b840b2bc741dab41be395828', NULL, NULL, NULL, NULL, 'helpful', 'BOOLEAN', '1', NULL, 'true', NULL, NULL, 'API', NULL, NULL, NULL, NULL, NULL, 'dad1450c1308a3b93abc884b9a79c30e', '2026-12-31 13:11:08.354+00', 'SCORED')),
"score_rollup_rows" AS (INSERT INTO "score_rollup" (project_id, minutes, start_time, named, by_model, "position", environment, release, name, status, model, score, scores, valued, value_sum, square_sum, lowest, highest, judged, pass_sum) VALUES
  ('1', '1440', '2026-12-31 00:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '15', '2026-12-31 12:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '15', '2026-12-31 12:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '15', '2026-12-31 12:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '15', '2026-12-31 12:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '240', '2026-12-31 12:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '240', '2026-12-31 12:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '240', '2026-12-31 12:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '240', '2026-12-31 12:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '60', '2026-12-31 12:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '60', '2026-12-31 12:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '60', '2026-12-31 12:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '60', '2026-12-31 12:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000')),
"scoring_rows" AS (INSERT INTO "scoring" (id, project_id, experiment_id, metrics_set_id, status, total, done, max_cost_usd, fresh_since, error, created_at, started_at, finished_at, for_comparison, shared_account, last_output_at, early_stop_id) VALUES
  ('1', '1', '1', NULL, 'COMPLETED', '1', '1', NULL, NULL, NULL, '2026-12-31 13:11:01.402+00', '2026-12-31 13:11:01.805+00', '2026-12-31 13:11:01.961+00', 'false', NULL, NULL, NULL),
  ('2', '1', '3', NULL, 'FAILED', '2', '2', NULL, NULL, 'f1: The evaluator threw Error: There is no result of "classification" for item "a". Score that metric too, or name another in "metric".', '2026-12-31 13:11:05.453+00', '2026-12-31 13:11:05.567+00', '2026-12-31 13:11:06.572+00', 'false', NULL, NULL, NULL),
  ('3', '1', '4', NULL, 'COMPLETED', '2', '2', NULL, NULL, NULL, '2026-12-31 13:11:06.859+00', '2026-12-31 13:11:07.2+00', '2026-12-31 13:11:07.436+00', 'false', NULL, NULL, '1')),
"search_backlog_rows" AS (INSERT INTO "search_backlog" (id, project_id, trace_row_ids, queued_at) VALUES
  ('4', '1', '{}', '2026-12-31 13:11:11.983+00')),
"sign_in_attempt_rows" AS (INSERT INTO "sign_in_attempt" (key, points, expire) VALUES
  ('account 9881a124c3153f4e2528c109d34a7f938e004fa0f0924f06519c1a46592a1f49', '0', '2026-12-31 13:26:09.261+00'),
  ('from 127.0.0.1', '0', '2026-12-31 13:26:09.257+00')),
"span_rows" AS (INSERT INTO "span" (trace_row_id, project_id, span_id, parent_span_id, name, kind, status, start_ms, duration_ms, model, input_tokens, output_tokens, cost_usd, facts, status_message, attributes, resource, events, links) VALUES
  ('5000000001', '1', '0000000000000001', NULL, 'step 1', 'SPAN', 'UNSET', '1798722576076', '100', NULL, NULL, NULL, NULL, '{"hasInput":true,"hasOutput":true}', NULL, '{"input.value":"Why?","output.value":"Because."}', '{}', '[]', NULL),
  ('5000000002', '1', '0000000000000001', NULL, 'step 1', 'SPAN', 'UNSET', '1798722576076', '100', NULL, NULL, NULL, NULL, '{"sessionId":"chat"}', NULL, '{"session.id":"chat"}', '{}', '[]', NULL),
  ('5000000003', '1', '0000000000000001', NULL, 'rolled up', 'SPAN', 'UNSET', '1798718976076', '100', NULL, NULL, NULL, NULL, '{}', NULL, '{}', '{}', '[]', NULL)),
"spend_account_rows" AS (INSERT INTO "spend_account" (project_id, name, cost_usd, unpriced_calls) VALUES
  ('1', 'live 2026-12-31', '0', '1'),
  ('1', 'scoring 2', '0', '1')),
"stale_mark_rows" AS (INSERT INTO "stale_mark" (id, project_id, start_time, trace_ids) VALUES
  ('c66d94e2-e2b8-45dc-b121-2390ca0d3000', '1', '2026-12-31 13:00:00+00', NULL)),
"trace_rows" AS (INSERT INTO "trace" (id, project_id, trace_id, name, status, start_time, duration_ms, span_count, root_span_id, input_span_id, output_span_id, documents_span_id, environment, release, user_id, session_id, tags, metadata, model_calls, unpriced_calls, input_tokens, output_tokens, cost_usd, requests, binding_status, binding_error, experiment_id, live_note, updated_at, log_characters, session_incomplete, models, model_usage, call_costs) VALUES
  ('5000000001', '1', 'b7f2aab5fc6758753484e1a0c675bfec', 'step 1', 'UNSET', '2026-12-31 13:09:36.076+00', '100', '1', '0000000000000001', '0000000000000001', '0000000000000001', NULL, NULL, NULL, NULL, NULL, '{}', NULL, '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:11:02.642+00', '0', 'false', '{}', '[]', '{}'),
  ('5000000002', '1', 'f71c8a366ce51d689ad2f4b732127705', 'step 1', 'UNSET', '2026-12-31 13:09:36.076+00', '100', '1', '0000000000000001', NULL, NULL, NULL, NULL, NULL, NULL, 'chat', '{}', NULL, '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'It has no input to score.', '2026-12-31 13:11:08.13+00', '0', 'false', '{}', '[]', '{}'),
  ('5000000003', '1', '8308cc40b840b2bc741dab41be395828', 'rolled up', 'UNSET', '2026-12-31 12:09:36.076+00', '100', '1', '0000000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'It has no input to score. It names no session, so no rule for sessions can take it.', '2026-12-31 13:11:08.305+00', '0', 'false', '{}', '[]', '{}'),
  ('5000000004', '1', '78915eac1ec3ffefc7e9d2faf0635fc0', '', 'UNSET', '2026-12-31 13:11:08.44+00', '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:11:08.449+00', '149', 'false', '{}', '[]', '{}')),
"trace_rollup_rows" AS (INSERT INTO "trace_rollup" (project_id, minutes, start_time, named, by_model, "position", environment, release, name, status, model, count, errors, duration_sum, model_calls, unpriced_calls, input_tokens, output_tokens, cost_usd, unread, bins, bin_counts) VALUES
  ('1', '1440', '2026-12-31 00:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '15', '2026-12-31 12:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '15', '2026-12-31 12:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '15', '2026-12-31 12:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '15', '2026-12-31 12:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '240', '2026-12-31 12:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '240', '2026-12-31 12:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '240', '2026-12-31 12:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '240', '2026-12-31 12:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '60', '2026-12-31 12:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '60', '2026-12-31 12:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '60', '2026-12-31 12:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '60', '2026-12-31 12:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}')),
"trace_value_rows" AS (INSERT INTO "trace_value" (project_id, field, sort_key, value, term, trace_row_id) VALUES
  ('1', 'NAME', 'rolled upsk3Ngz1S1zaw', 'rolled up', '1:=sk3Ngz1S1zaw', '5000000003'),
  ('1', 'NAME', 'step 11y1_GiLemFR9', 'step 1', '1:=1y1_GiLemFR9', '5000000002'),
  ('1', 'SESSION', 'chatA43e2wb2b1tD', 'chat', '1:=A43e2wb2b1tD', '5000000002')),
"trace_words_rows" AS (INSERT INTO "trace_words" (trace_row_id, words) VALUES
  ('5000000001', '''1:#b7f2aab5fc6758753484e1a0c675bfec'' ''1:1'' ''1:=1y1_GiLemFR9'' ''1:because'' ''1:step'' ''1:why'''),
  ('5000000002', '''1:#chat'' ''1:#f71c8a366ce51d689ad2f4b732127705'' ''1:1'' ''1:=1y1_GiLemFR9'' ''1:=A43e2wb2b1tD'' ''1:step'''),
  ('5000000003', '''1:#8308cc40b840b2bc741dab41be395828'' ''1:=sk3Ngz1S1zaw'' ''1:rolled'' ''1:up''')),
"user_account_rows" AS (INSERT INTO "user_account" (id, email, email_verified, name, image, is_admin, created_at, updated_at, last_signed_in_at, disabled_at) VALUES
  ('1', 'reviewer-a@example.com', 'true', 'reviewer-a', NULL, 'false', '2026-12-31 13:11:09.026+00', '2026-12-31 13:11:09.026+00', '2026-12-31 13:11:10.117+00', NULL)),
"user_credential_rows" AS (INSERT INTO "user_credential" (id, user_id, provider_id, account_id, password, created_at, updated_at) VALUES
  ('1', '1', 'credential', '1', '9acb322f75542a5e67923273ba81fe13:cb82c2046ce5a4186c18ad31574652f5364c3df817e2d39543db80cc851e127b80bd50c86c810ed75dcfd7240c3b1c5498d008a39ae7734fac8668083bcca80e', '2026-12-31 13:11:09.041+00', '2026-12-31 13:11:09.041+00')),
"user_session_rows" AS (INSERT INTO "user_session" (id, token, user_id, api_key_id, operator_proof, ip_address, user_agent, created_at, updated_at, expires_at) VALUES
  ('1', '4b9831c303d141ae6408ef47958f6a11b7dda47697ba01b81af0e85201f7e2da', '1', NULL, NULL, '127.0.0.1', 'node', '2026-12-31 13:11:10.075+00', '2026-12-31 13:11:10.075+00', '2027-01-14 13:11:10.071+00')),
"waiting_log_rows" AS (INSERT INTO "waiting_log" (id, trace_row_id, span_id, events) VALUES
  ('1', '5000000004', '0000000000000001', '[{"name":"gen_ai.user.message","timeMs":1798722576076,"attributes":{"body":{"content":"Is my span here yet?"}},"logId":"336acc65ac43b1f3ea8628b2-1"}]')),
"waiting_session_rows" AS (INSERT INTO "waiting_session" (project_id, session_id, due_at) VALUES
  ('1', 'chat', '2999-01-01 00:00:00+00')),
"worker_rows" AS (INSERT INTO "worker" (id, abilities, seen_at) VALUES
  ('a-killed-worker', '{}', '2026-12-31 13:11:11.454+00'))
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
