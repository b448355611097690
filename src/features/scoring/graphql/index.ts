import './result.ts';
import './scoring.ts';
