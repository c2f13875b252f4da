from atlas_bridge.model.problems import MAX_SAMPLES, Problem, Problems


def test_errors_come_first_and_a_new_message_displaces_a_repeat():
    problems = Problems()
    for line in range(100):
        problems.add(Problem("bad", "common", f"f:{line}"))
    problems.add(Problem("bad", "rare", "f:100"))
    problems.add(Problem("down", "down", error=True))

    down, bad = problems
    assert (down.code, bad.count, len(bad.samples)) == ("down", 101, MAX_SAMPLES)
    assert [sample.where for sample in bad.samples][::4] == ["f:0", "f:100"]


def test_absorbed_problems_keep_their_counts_and_their_severity():
    ours, theirs = Problems(), Problems()
    ours.add(Problem("a", "first"))
    for number in range(20):
        theirs.add(Problem("a", "again", f"log:{number}", error=number == 19))
    ours.absorb(theirs)
    (group,) = ours
    assert (group.count, group.error, group.samples[0].message) == (21, True, "first")
