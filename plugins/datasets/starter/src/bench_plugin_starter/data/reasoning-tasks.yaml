name: reasoning-tasks
description: "Smoke test: logic puzzles and word problems."
version: "1.0.0"
defaults:
  temperature: 0.7
  max_tokens: 800
# Each answer is asked for in brackets, so that a number met on the way, or a longer one, is no match.
test_cases:
  - id: number-pattern
    category: reasoning
    prompt: >-
      What comes next: 4, 7, 13, 25, 49, 97? Think it through, and end with the number alone in
      square brackets.
    expected: "[193]"

  - id: ages
    category: reasoning
    prompt: >-
      Imke is four times as old as her nephew. In six years she will be three times as old as he
      is then. How old is Imke now? Think it through, and end with the number alone in square
      brackets.
    expected: "[48]"

  - id: river-crossing
    category: reasoning
    prompt: >-
      Two adults and two children must cross a river. Their boat holds one adult, or one or two
      children, and cannot cross empty. What is the smallest number of one-way trips that gets all
      four across? Think it through, and end with the number alone in square brackets.
    expected: "[9]"

  - id: finishing-order
    category: reasoning
    prompt: >-
      Ayo, Bruno, Chen and Dara ran a race with no ties. Chen finished directly after Ayo. Dara was
      neither first nor last. Bruno finished ahead of Chen. Who came third? Think it through, and
      end with the name alone in square brackets.
    expected: "[Ayo]"

  - id: filling-a-tank
    category: reasoning
    prompt: >-
      One tap fills a tank in 20 minutes and another in 30. A leak would empty the full tank in 60.
      With both taps open and the leak running, how many minutes does the empty tank take to fill?
      Think it through, and end with the number alone in square brackets.
    expected: "[15]"
