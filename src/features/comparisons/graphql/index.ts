import './items.ts';
