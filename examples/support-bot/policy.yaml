key_facts:
  min: 0.8
regression: {} # no metric is significantly worse than in the baseline
critical:
  metrics: [key_facts] # the cases marked critical must all pass
