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
