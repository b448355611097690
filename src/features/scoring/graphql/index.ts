import './result.ts';
import './scoring.ts';
import './record.ts';
import './across.ts';
import './cache.ts';
import './fit.ts';
import './measures.ts';
import './pairwise.ts';
