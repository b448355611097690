import './release-check.ts';
import './validate.ts';
import './decisions.ts';
