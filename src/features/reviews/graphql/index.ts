import './review.ts';
import './calibration.ts';
