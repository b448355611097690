import './result.ts';
import './scoring.ts';
import './record.ts';
import './across.ts';
import './cache.ts';
import './fit.ts';
