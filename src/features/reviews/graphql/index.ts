import './agreement.ts';
import './review.ts';
import './subjects.ts';
import './judged.ts';
import './mutations.ts';
import './record.ts';
import './calibration.ts';
import './turns.ts';
