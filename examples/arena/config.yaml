# An arena that runs offline. Its models are simulated: each is right on a set share of the cases, and their prices are made up.
# Put real ones in their place, such as "gpt-4o-mini" or "claude-haiku-4-5", and set OPENAI_API_KEY or ANTHROPIC_API_KEY.
description: Which simulated model should route support messages?

models:
  - {
      key: simulated-large,
      model: "mock:large",
      params: { mode: flaky, accuracy: 96, latency_ms: 900 },
      card: { input: 10, output: 30 },
    }
  - {
      key: simulated-medium,
      model: "mock:medium",
      params: { mode: flaky, accuracy: 88, latency_ms: 400 },
      card: { input: 2, output: 6 },
    }
  - {
      key: simulated-small,
      model: "mock:small",
      params: { mode: flaky, accuracy: 74, latency_ms: 150 },
      card: { input: 0.4, output: 1.2 },
    }
  - {
      key: simulated-tiny,
      model: "mock:tiny",
      params: { mode: flaky, accuracy: 40, latency_ms: 40 },
      card: { input: 0.1, output: 0.2 },
    }

defaults:
  system: Say which team should get the message. Answer with one word, which is billing, shipping or account.

run:
  trials: 3

scorers:
  default: classification
  options:
    classification: { labels: [billing, shipping, account] }

metrics:
  weights: { accuracy: 0.7, cost: 0.2, latency: 0.1 }
  latency: { target_ms: 2000 }

constraints:
  min_accuracy: 0.6

budgets:
  max_run_usd: 1
