CREATE TABLE "activity" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER,
    "project_slug" TEXT,
    "action" TEXT NOT NULL,
    "subject_type" TEXT NOT NULL,
    "subject_id" TEXT,
    "subject_name" TEXT NOT NULL,
    "actor_kind" TEXT NOT NULL,
    "actor_id" TEXT,
    "actor_name" TEXT,
    "before" JSON,
    "after" JSON,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "activity_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "activity_project_id_id_idx" ON "activity"("project_id", "id");

-- Moves of aliases and decisions already named their authors, so the log begins with them.
INSERT INTO "activity" ("project_id", "project_slug", "action", "subject_type", "subject_id", "subject_name",
                        "actor_kind", "actor_name", "before", "after", "created_at")
SELECT past.project_id, project.slug, past.action, past.subject_type, past.subject_id, past.subject_name,
       CASE WHEN past.author IS NULL THEN 'OPERATOR' ELSE 'KEY' END, past.author, past.before, past.after, past.created_at
FROM (
    SELECT id, project_id, CASE WHEN experiment_name IS NULL THEN 'DELETED' ELSE 'MOVED' END AS action,
           'ExperimentAlias' AS subject_type, NULL AS subject_id, alias AS subject_name, moved_by AS author,
           CASE WHEN previous_name IS NOT NULL THEN json_build_object('experiment', previous_name) END AS before,
           CASE WHEN experiment_name IS NOT NULL
                THEN json_strip_nulls(json_build_object('experiment', experiment_name, 'note', note)) END AS after,
           created_at
    FROM "experiment_alias_move"
    UNION ALL
    SELECT decision.id, decision.project_id, 'RECORDED', 'ReleaseDecision', decision.id::text, experiment.name, decided_by, NULL,
           json_strip_nulls(json_build_object('passed', passed, 'headline', headline, 'promotedAlias', promoted_alias, 'note', note)),
           decision.created_at
    FROM "release_decision" decision JOIN "experiment" ON experiment.id = decision.experiment_id
) past JOIN "project" ON project.id = past.project_id
ORDER BY past.created_at, past.subject_type, past.id;
