name: creative-writing
description: "Smoke test: short pieces written to a brief."
version: "1.0.0"
defaults:
  temperature: 0.9
  max_tokens: 400
# The references show whether the brief was kept, not whether the writing is good.
test_cases:
  - id: story-opening
    category: creative-writing
    prompt: >-
      Write the first paragraph of a {{genre}} story. It must name a character called Odile, and
      mention a lighthouse and a letter.
    variables:
      genre: mystery
    references: ["Odile", "lighthouse", "letter"]

  - id: haiku
    category: creative-writing
    prompt: Write a haiku about {{topic}}, on three lines and all in lower case. Use the word "frost".
    variables:
      topic: an early train
    references: ["frost"]

  - id: product-description
    category: creative-writing
    prompt: >-
      Write a lively description, of about 50 words, of the Pebblewick flask. Say that it is made of
      steel and keeps drinks hot for 18 hours.
    references: ["Pebblewick", "steel", "18"]

  - id: dialogue
    category: creative-writing
    prompt: >-
      Write six lines of dialogue in which a baker and an astronaut argue about breakfast. Open each
      line with "BAKER:" or "ASTRONAUT:".
    references: ["BAKER:", "ASTRONAUT:"]

  # These two have no checkable answer, so they run unscored: read the replies, or ask a judge.
  - id: metaphors
    category: creative-writing
    prompt: Give three fresh metaphors for {{topic}}.
    variables:
      topic: learning a language

  - id: six-word-story
    category: creative-writing
    prompt: Tell a whole story about moving house in six words.
