import './release-check.ts';
import './validate.ts';
