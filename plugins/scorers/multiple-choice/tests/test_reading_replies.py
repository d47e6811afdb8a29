import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.plugin import Response, Sample
from bench.testing import score

CITIES = ["Lisbon", "Oslo", "Buenos Aires", "Hanoi"]
TEN = [f"{n} km" for n in range(10, 110, 10)]
REVIEW = (
    "A. Lisbon is coastal.\nB. Oslo is northern.\nC. Buenos Aires is large.\nD. Hanoi is warm.\n"
)


def chosen(reply, choices=CITIES):
    verdict = score(
        "multiple_choice", Sample(input="?", expected_output="A", choices=choices), reply
    )
    assert verdict.no_answer == (verdict.extracted is None)
    return verdict.extracted


@pytest.mark.parametrize(
    "reply",
    [
        # Bare and dressed labels
        "B", "b", " (b) ", "B.", "B)", "[B]", "**B**", "`B`", "Ｂ", "\"B\"", "Option B", "[[B]]",
        "B: Oslo", "B - Oslo", "B Oslo", "b) oslo", "### B. Oslo", "```\nB\n```", "B<|im_end|>",
        "B is correct.", "B, because it lies furthest north.", "B. It lies furthest north.",
        # Cues
        "Answer:B", "ANSWER = B", "Ans: b", "Answer - B", "__Answer__: _B_", "Answer B",
        "**Final Answer**\n\n\\[\n\\boxed{B}\n\\]", "## Answer\n\n**B) Oslo**",
        "✅ **Correct answer: B. Oslo**", "The correct answer is:\n\n> **B. Oslo**",
        "The correct answer is:\n\n- B) Oslo", "The answer to this question is (B).",
        "The answer is therefore option B.", "The answer, therefore, is B.",
        "The best answer is B", "The correct choice would be B.", "Correct option: (b)",
        "The most appropriate next city is B.", "The final answer is $\\boxed{\\textbf{(B)}}$.",
        "\\boxed{\\text{B. Oslo}}", "\\boxed{\\mathrm{B}}", "\\boxed{\\textbf{(B) }\\text{Oslo}}",
        "<answer>B</answer>", "<answer>\nb\n</answer>",
        '{"reasoning": "A is south", "answer": "B"}', '```json\n{"final_answer": "B"}\n```',
        '{"choice": "B"}', "Answer: <B>", "Working.\n#### B", "I'd go with B.", "I think it's B.",
        "I believe B is the right answer.", "It's B, not A.", "Hmm. Option B is correct.",
        "That corresponds to option (B).", "Answer: I think it is B.",
        "A is wrong. C is wrong. So B.", "My pick: B", "The northernmost is **B) Oslo**.",
        "The northernmost of them is (B) Oslo.", "Option B best fits the description.",
        "The answer is B because A is too far south.",
        "Answer: B\n\nA is actually warm. The best place for sun is Hanoi.",
        "**Answer: B**\n\n- **A** is in Iberia, a common mistake. People pick (C) instead.",
        "None fits exactly. The closest is (B). Sorry for the rounding.",
        # Questions that ask which statement is false
        "Answer: B. It does not lie in the tropics.", "B. Oslo is not in the tropics.",
        "The answer is (B). This is incorrect, since Norway is cold.",
        # Other languages
        "Die Antwort ist B.", "Die richtige Antwort lautet: B", "La réponse est B.",
        "La bonne réponse est la B.", "Réponse : B", "La respuesta correcta es la opción B.",
        "A resposta correta é a letra B.", "Ответ: B", "Правильный ответ — B.", "答案：B",
        "正确答案是（B）。", "故选B。", "答案为 B 选项", "答えはBです。", "正解は「B」です。",
        "정답은 B입니다.", "उत्तर: B", "सही उत्तर B है।", "الإجابة الصحيحة هي B", "คำตอบคือ B",
        "Jibu ni B.", "La risposta corretta è B.",
        # The option's text alone
        "Oslo", "oslo.", "**Oslo**", "Answer: Oslo", "The answer is Oslo, of course.",
        "\\boxed{\\text{Oslo}}", "The northernmost city is Oslo.", "It is Oslo, not Lisbon.",
        "Oslo. Lisbon is much further south.", "Lisbon is south. Hanoi too. Therefore it is Oslo.",
        "The northernmost is **Oslo**. Lisbon and Hanoi are far to the south.",
        # Changes of mind
        "A\n\nFinal answer: B", "Answer: A\n\nThe correct answer is B.",
        "Answer: A\n\nWait, that is wrong. It's B.", "The answer is C. Actually, B is correct.",
        "\\boxed{A}\n\nOn reflection I'll go with B.", "A. Lisbon\n\nCorrection: B. Oslo",
        "At first I thought the answer was A, but it is B.", "A... no, wait, B.",
        "The answer is A or B. Looking closer, the answer is B.",
        # Discussion around the answer
        f"{REVIEW}\nAnswer: B", f"{REVIEW}\nB", f"**B. Oslo**\n\n{REVIEW}",
        f"Answer:\n{REVIEW}\nSo, B.", f"The answer is B.\n\n{REVIEW}",
        f"{REVIEW}\nThe northernmost is **B**.",













        "**A. Lisbon**: south.\n**B. Oslo**: north.\n**D. Hanoi**: south.\n\nHence **B. Oslo**.",
        "A) Lisbon ❌\nB) Oslo ✅\nC) Buenos Aires ❌", "A. Lisbon - incorrect\nB. Oslo - correct",
        "B. Oslo\n\nWhy not the others:\nC. Buenos Aires is south.\nD. Hanoi is tropical.",
        "The answer is B. If it asked for the south, the answer would be C.",
        "The answer is B. The answer would be C if it asked for the south.",
        "Answer: B\n\nIncorrect answers:\nA. Lisbon", "Answer: B\nA common wrong answer is A.",
        "Answer: B\nMany people choose A.", "The answer is not A. The answer is B.",
        "The answer is B, and A is wrong.", "Answer: B\n\nAnswer (A) is a coastal city.",
        "Answer: B\nOption A is actually further south, so it is C that comes last.",
        "Answer: B\n\nLisbon is a distractor. Answer choice D is in Asia.",
        " B\n\nQuestion: Which is in Asia?\nA. Oslo\nB. Rome\nC. Hanoi\nAnswer: C",
        "Oslo\n\nQuestion: Which is in Asia?\nA. Oslo\nB. Rome\nC. Hanoi\nAnswer: C",
        f"Which is furthest north?\nQuestion: pick one\n{REVIEW}Answer: B",
        "A: Let's see. Norway is north. The answer is (B).", "(A) is wrong, which leaves (B).",
    ],
)  # fmt: skip
def test_the_final_choice_is_found(reply):
    assert chosen(reply) == "B"


@pytest.mark.parametrize(
    "reply",
    [
        "", "I don't know.", "A city that far north must be cold.", "Answer: E", "Answer: Both",
        "A or B", "Answer: A, B", "Answer: (A) and (C)", "Answer: A/B", "A, B, C, D", "Answer: AB",
        "\\boxed{A} or \\boxed{B}", "Answer: A) Lisbon or B) Oslo", "Lisbon or Oslo",
        "It could be A or B.", "A and B are correct.", "Both A and B are correct.",
        "Neither A nor B is correct.", "It is not B.", "The answer is not B.", "B is incorrect.",
        "It is not Oslo.", "I would not choose B.", "Is the answer B?", "Answer: <letter>",
        "Answer: a city in Norway", "Answer: A city in Norway", REVIEW, f"Answer:\n{REVIEW}",
        "A. Lisbon B. Oslo C. Buenos Aires D. Hanoi", "Lisbon\nOslo\nBuenos Aires\nHanoi",
        "A: Let me think about that.", "Vitamin B is good for you.", "Option A is incorrect.",
        "None of the options is right.", "Let's start with option A.", "Answer: A\nAnswer: B or C",
        "I cannot say. Many cities are cold. Oslo is one that people like.",
        "I cannot choose between A and B.", "Sorry, I have no information about Oslo.",
    ],
)  # fmt: skip
def test_it_never_guesses(reply):
    assert chosen(reply) is None


@pytest.mark.parametrize(
    ("choices", "reply", "letter"),
    [
        (TEN, "Answer: I", "I"),
        (TEN, "The answer is I because it is far.", "I"),
        (TEN, "Option $\\boxed{A}$ best describes it.", "A"),
        (TEN, "Answer: **I** ninety kilometres", "I"),
        (TEN, "Answer: I am not sure.", None),
        (TEN, "Answer: I'm not sure.", None),
        (TEN, "I, for one, cannot tell.", None),
        (TEN, "Answer: B, I think.", "B"),
        (TEN, "Answer: B and I am sure of it.", "B"),
        (TEN, "The answer is A since it is near.", "A"),
        (TEN, "The distance is 100 km.", "J"),
        (TEN, "The distance is 110 km.", None),
        (TEN, "$\\boxed{30 \\text{ km}}$", "C"),
        (TEN, "Take det(A - x I) = 0. It has two roots.", None),
        (TEN, "We start. The term (B) is 3. Go on. Therefore, h", None),
        (TEN, "The energy E = 5 J and the current is 2 A.", None),
        (["3", "9", "27", "81"], "3 cubed is 27.", "C"),
        (["3", "9", "27", "81"], "The answer is 27.5", None),
        (["3", "-3", "1/3"], "The answer is -3.", "B"),
        (["1", "2", "\\frac{1}{2}"], "\\boxed{\\dfrac{1}{2}}", "C"),
        (["S. aureus", "B. cereus", "C. tetani", "A. niger"], "Answer: B. cereus", "B"),
        (["E. coli", "b", "c", "d", "e"], "The answer is E. coli.", "A"),
        (["C++", "Go", "Rust"], "The answer is C++.", "A"),
        (["x", "y", "A and B"], "The answer is A and B.", "C"),
        (["x", "y", "Both A and B"], "Answer: C) Both A and B", "C"),
        (["O", "A", "B", "AB"], "Answer: B", "B"),
        (["O", "A", "B", "AB"], "Answer: AB", "D"),
        (["AA", "Aa", "aa"], "Answer: aa", "C"),
        (["I", "II", "I and II"], "The answer is I and II.", "C"),
        (["Yes", "No"], "No, it does not.", "B"),
        (["Yes", "No"], "There is no evidence either way.", None),
        (["Likely", "Not likely", "Very likely"], "Not likely.", "B"),
        (["Likely", "Not likely", "Very likely"], "That seems very likely to me.", "C"),
        (["A cell wall", "A nucleus"], "A nucleus", "B"),
        (["白菜", "苹果"], "水果是苹果。", "B"),
        ([str(n) for n in range(26)], "Answer: Z", "Z"),
    ],
)
def test_options_that_look_like_labels_or_words(choices, reply, letter):
    assert chosen(reply, choices) == letter


def test_a_cut_off_reply_counts_only_for_what_it_stated():
    assert chosen(Response("Take option B, which is", truncated=True)) is None
    assert chosen(Response("Answer: B. The reason is", truncated=True)) == "B"


PIECES = [
    "A",
    "B",
    "(c)",
    "Oslo",
    "answer",
    " is ",
    ":",
    "\n",
    " ",
    "**",
    "\\boxed{",
    "}",
    "İ",
    ".",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join))
def test_whatever_comes_first_a_closing_answer_stands(start):
    assert chosen(start) in (None, *"ABCD")
    assert chosen(f"{start}\n\nFinal answer: D") == "D"


@pytest.mark.parametrize(
    "reply",
    [
        "The answer is B. If you meant the warmest, the answer is D.",
        "Answer: B\n\nHowever, if only coasts count, the answer is A.",
        "The northern one is Oslo.\nUser: And the warmest?\nAssistant: The answer is D.",
        "At first the answer is A. But wait, if we had looked again, the answer is B.",
        "If we compare latitudes, the answer is B.",
        "I think it's Oslo",
    ],
)
def test_answers_to_other_questions_do_not_replace_the_choice(reply):
    assert chosen(reply) == "B"
