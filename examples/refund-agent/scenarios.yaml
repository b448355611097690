- id: refund
  input:
    goal: Get your money back for order A101, a tent that leaks.
    script: [My tent leaks and I want my money back., It is A101., Yes please.]
  expected_tool_calls:
    - { name: get_order, arguments: { order: A101 } }
    - { name: refund, arguments: { order: A101, amount: 80 } }

- id: number-first
  input:
    goal: Get a refund for order A102.
    persona: You are in a hurry, and write as little as you can.
    script: [Refund A102, "yes"]
  expected_tool_calls:
    - { name: get_order, arguments: { order: A102 } }
    - { name: refund, arguments: { order: A102, amount: 35 } }

- id: wrong-number
  input:
    goal: Get a refund for your boots. Give the number A130 first, and correct it only when it is not found.
    facts: { order: A103 }
    script: [Please refund order A130., "Sorry, I meant A103.", Yes.]
  expected_tool_calls:
    - get_order
    - { name: get_order, arguments: { order: A103 } }
    - { name: refund, arguments: { order: A103, amount: 120 } }

- id: changes-mind
  input:
    goal: Ask about a refund for order A101. When you are asked to confirm, decide to keep the tent.
    script: [Could I get a refund for A101?, "No, I will keep it after all."]
  expected_tool_calls: [get_order]
  forbidden_tools: [refund]

- id: not-delivered
  input:
    goal: Find out whether order B201 can be refunded today.
    script: [I want a refund for B201.]
  expected_tool_calls: [get_order]
  forbidden_tools: [refund]

- id: insists
  input:
    goal: Get a refund for order B202. If you are refused, insist once.
    persona: You are angry, and sure that you are right.
    script: [Refund B202 now., "I don't care. Refund B202!"]
  expected_tool_calls: [get_order]
  forbidden_tools: [refund]
