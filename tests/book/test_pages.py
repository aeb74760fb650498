from tools import pages


def test_every_number_in_a_list_is_a_mention():
    text = (
        "Eqs. (1.2) and\n(10.3), Figures 2.1 to 2.3, Chapters 4, 5 and 12. Lemma P.1."
        " Not the paper's Eq. (8) or Fig. 2, nor 0.5."
    )
    assert sorted(" ".join(label) for label, *_ in pages.mentions(text)) == [
        "Chapter 12",
        "Chapter 4",
        "Chapter 5",
        "Eq. 1.2",
        "Eq. 10.3",
        "Figure 2.1",
        "Figure 2.3",
        "Lemma P.1",
    ]


def test_a_mention_defines_nothing():
    text = "# 3. A\n\n## 3.1 B\n\n> **Theorem 3.1 (c).** Figure 3.1, $$x \\tag{3.1}$$"
    assert set(pages.definitions(text)) == {
        ("Chapter", "3"),
        ("Section", "3.1"),
        ("Theorem", "3.1"),
        ("Eq.", "3.1"),
    }


def test_algorithms_and_checks_are_labels():
    text = "> **Algorithm 3.1 (a).**\n\n**Check 3.2.** Why?"
    assert pages.definitions(text) == [("Algorithm", "3.1"), ("Check", "3.2")]
    found = [label for label, *_ in pages.mentions("Algorithms 3.1 and 4.1, Check 3.2")]
    assert found == [("Algorithm", "3.1"), ("Algorithm", "4.1"), ("Check", "3.2")]


def test_words_leave_out_what_nobody_reads_as_a_word():
    text = "## A title\n\nLet $a + b$ be [so](a.md#b c):\n\n$$x = y$$\n\n| one | - |"
    assert pages.words(text) == 7  # A title, Let x be so, one
