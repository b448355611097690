# Invented messages, written and labelled by a model.
tests:
  - { id: charged-twice, input: "My card shows the same payment two times.", reference: billing, tags: [billing, easy] }
  - {
      id: invoice-copy,
      input: "Can you send me last month's invoice again?",
      reference: billing,
      tags: [billing, easy],
    }
  - {
      id: refund-late,
      input: "You said I would get my money back a week ago.",
      reference: billing,
      tags: [billing, easy],
    }
  - { id: coupon, input: "The discount code did nothing to my total.", reference: billing, tags: [billing, easy] }
  - {
      id: postage-fee,
      input: "Why was I charged for postage on a free delivery?",
      reference: billing,
      tags: [billing, hard],
    }
  - {
      id: card-expired,
      input: "My subscription stopped when my card ran out.",
      reference: billing,
      tags: [billing, hard],
    }
  - { id: where-parcel, input: "Where is my parcel?", reference: shipping, tags: [shipping, easy] }
  - { id: left-outside, input: "The courier left the box in the rain.", reference: shipping, tags: [shipping, easy] }
  - { id: abroad, input: "Do you deliver to Norway?", reference: shipping, tags: [shipping, easy] }
  - {
      id: tracking,
      input: "The tracking page has not moved in five days.",
      reference: shipping,
      tags: [shipping, easy],
    }
  - {
      id: moved-house,
      input: "I moved house and the order is going to the old place.",
      reference: shipping,
      tags: [shipping, hard],
    }
  - { id: paid-express, input: "I paid for express and it took a week.", reference: shipping, tags: [shipping, hard] }
  - { id: password, input: "I forgot my password.", reference: account, tags: [account, easy] }
  - { id: new-email, input: "How do I change my email address?", reference: account, tags: [account, easy] }
  - { id: close, input: "Please delete my profile and my data.", reference: account, tags: [account, easy] }
  - { id: two-factor, input: "The sign-in code never reaches my phone.", reference: account, tags: [account, easy] }
  - {
      id: stranger,
      input: "There are orders in my history that I never placed.",
      reference: account,
      tags: [account, hard],
    }
  - {
      id: merge,
      input: "I have two logins and my points are split between them.",
      reference: account,
      tags: [account, hard],
    }
