import './release-check.ts';
import './validate.ts';
import './decisions.ts';
import './delete-runs.ts';
