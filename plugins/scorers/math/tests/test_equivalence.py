import pytest

from bench.plugin import Sample
from bench.testing import score


def verdict(reference, answer):
    return score("math", Sample(input="?", expected_output=reference), f"\\boxed{{{answer}}}")


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        (r"10{,}000", r"10\,000"), (r"1,\!024", "2^{10}"), (r"\frac12", ".5"), ("025", "25"),
        (r"\frac{1}{3}", "0.333333"), (r"\frac{1}{3}", r"\frac{2}{6} \approx 0.33"),
        (r"\frac{1}{3}", r"0.\overline{3}"), (r"\sqrt{2}", "1.414214"),
        (r"-\frac{1}{2}", r"\frac{-1}{2}"), (r"1\frac{1}{2}", "1.5"), (r"-1\frac{1}{2}", "-3/2"),
        (r"35\%", "35"), ("0.35", r"35\%"), (r"33\frac{1}{3}\%", r"\frac{100}{3}"),
        (r"90^\circ", "90"), ("90", r"90^{\circ}"), (r"\$18.90", "18.9"),
        (r"15\mbox{ cm}^2", r"15 \, \mathrm{cm}^2"), ("15", r"15\text{ cm}^{2}"),
        ("15", r"15 \text{ cm^2}"), ("5", r"5\ \text{m}/\text{s}"),
        (r"3\pi", r"3\pi \text{ square units}"), ("x=5", "5"), ("5", r"\text{Area} = 5"),
        ("y = 2x + 3", "2x+3"), ("y = 2x + 3", "y - 2x = 3"),
        (r"\frac{\sqrt{2}}{2}", r"\frac{1}{\sqrt2}"), (r"\frac{9\pi}{2}", r"4.5\pi"),
        ("6 - 5i", "-5i + 6"), ("2i", r"2\mathrm{i}"), ("xy", "yx"),
        ("(a+5)(b+2)", "ab + 2a + 5b + 10"), (r"\left( 3, \frac{\pi}{2} \right)", r"(3, \pi/2)"),
        ("(1, 2)", "(x, y) = (1, 2)"), (r"(\frac{1}{2}, 1)", "(0.5, 1)"), ("1,-2", "-2, 1"),
        ("1,-2", r"x = -2 \text{ or } x = 1"), ("3, 5, 7", r"\{3,5,7\}"),
        (r"1 \pm \sqrt{2}", r"1+\sqrt2, 1-\sqrt2"), (r"x \in [-2,7]", "[-2, 7]"),
        ("[-2,7]", r"-2 \le x \le 7"), (r"(5,\infty)", "x > 5"),
        (r"(0,9) \cup (9,36)", r"(9,36)\cup(0,9)"), (r"\infty", r"+\infty"),





        (r"\begin{pmatrix} 1/3 \\ 2 \end{pmatrix}",
         r"\begin{bmatrix} \frac13 \\[4pt] 2 \end{bmatrix}"),
        (r"\begin{pmatrix} 1 \\ 2 \\ 3 \end{pmatrix}", "(1, 2, 3)"),
        (r"\begin{pmatrix} 1 \\ 2 \end{pmatrix}", "(1, 2)"), ("52_8", "52_{8}"), ("52_8", "52"),
        (r"\text{(C)}", "C"), (r"\text{east}", r"\text{East}"), (r"\text{even}", "even"),
        (r"\text{4:30 p.m.}", r"4:30 \text{ PM}"), (r"\frac{3}{4}", "3:4"), ("120", "5!"),
        (r"\cot x", r"\frac{\cos x}{\sin x}"), ("12", r"12^{\text{th}}"),
        (r"12^{\mathrm{th}}\ \text{grade}", "12"), ("Add them.\n#### 1,200", "1200"),
        (r"Not \boxed{1} but $\boxed{\frac{4}{2}}$.", "2"), (["3", "4"], "4"),
        ("1e-05", r"10^{-5}"), (r"2\sqrt{3}", r"\sqrt{12} \approx 3.46"),
    ],
)  # fmt: skip
def test_equal_values_match(reference, answer):
    found = verdict(reference, answer)
    assert found.value is True, found.reason


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        (r"\frac{1}{3}", "0.33"), (r"\pi", "3.14"), ("1000000", "1000000.4"),
        ("0.0000001", "0.0000002"), (r"10^{-20}", r"2 \cdot 10^{-20}"),
        (r"\frac{1}{2^{99}}", r"\frac{1}{2^{100}}"),
        (r"\frac{\pi}{10^{20}}", r"\frac{\pi}{10^{21}}"), ("(1, 0.0000001)", "(1, 0.0000002)"),
        (r"35\%", r"0.35\%"), ("(1,2)", "(2,1)"), ("[1,2]", "(1,2)"), ("(1,2,3)", "(3,2,1)"),
        ("1, 2", "1"), ("1, 2", "12"), ("2", "2t"), ("2m", "2"), ("a+b+c", "a+b"), ("x=1", "y=1"),
        ("52_8", "52_9"), (r"\text{east}", r"\text{seat}"), (r"\text{(C)}", "D"),
        (r"\text{4:30 p.m.}", r"4:30 \text{ a.m.}"), ("5", r"5 \text{ or } 6"),
        ("5", r"5 \text{ or more}"), ("5", r"\pm 5"), ("5", r"x \ne 5"), ("1", r"\frac{1}{0}"),
        ("1", r"\frac{"), ("3", "1 + + ) 3"), ("y = 2x + 3", "3"), ("5", r"\text{not } 5"),
        ("1 2", "12"),
    ],
)  # fmt: skip
def test_different_values_do_not(reference, answer):
    found = verdict(reference, answer)
    assert found.value is False, found.reason
