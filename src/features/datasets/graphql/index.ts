import './changes.ts';
import './diff.ts';
