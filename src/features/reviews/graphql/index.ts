import './agreement.ts';
import './review.ts';
import './calibration.ts';
