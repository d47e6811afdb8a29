name: coding-tasks
description: "Smoke test: short programs on strings, loops and algorithms."
version: "1.0.0"
defaults:
  temperature: 0.0
  max_tokens: 600
test_cases:
  - id: fizzbuzz
    category: coding
    prompt: >-
      Write a {{lang}} function named fizzbuzz that takes n and returns the FizzBuzz sequence from
      1 to n as a list of strings. Reply with the code alone.
    variables:
      lang: Python
    references: ["def fizzbuzz(", "%", "Fizz", "Buzz", "return"]

  - id: reverse-words
    category: coding
    prompt: >-
      Write a {{lang}} function named reverseWords that returns a sentence with its words in the
      opposite order. Use the built-in array methods, and reply with the code alone.
    variables:
      lang: JavaScript
    references: ["reverseWords", ".split(", ".reverse(", ".join("]

  - id: binary-search
    category: coding
    prompt: >-
      Write a {{lang}} function named find_sorted that does a binary search of a slice of i32 with
      a loop of its own, and returns the index if the target is there. Reply with the code alone.
    variables:
      lang: Rust
    references: ["fn find_sorted(", "&[i32]", "Option<usize>", "Some(", "None"]

  - id: count-by-city
    category: coding
    prompt: >-
      The table customers has the columns id, name and city. Write one {{lang}} query, with its
      keywords in capitals, that lists the cities with more than ten customers.
    variables:
      lang: SQL
    expected: HAVING COUNT(
    references: ["FROM customers", "GROUP BY", "> 10"]

  - id: trace-a-loop
    category: coding
    prompt: |
      What does this {{lang}} program print? Reply with the output alone.

      total = 0
      for n in range(3, 30, 4):
          total += n * n
      print(total)
    variables:
      lang: Python
    expected: "2023"

  - id: trace-string-methods
    category: coding
    prompt: |
      What does this {{lang}} program print? Reply with the output alone.

      words = "pear fig banana kiwi".split()
      print("-".join(word[:2].upper() for word in sorted(words)))
    variables:
      lang: Python
    expected: BA-FI-KI-PE

  - id: trace-recursion
    category: coding
    prompt: |
      What does this {{lang}} program print? Reply with the output alone.

      def gcd(a, b):
          return a if b == 0 else gcd(b, a % b)

      print(gcd(1596, 2660))
    variables:
      lang: Python
    expected: "532"
