"""The reader of POSIX shell commands: what it finds in any script, and which scripts it takes for literal."""

import pytest

from gatewright.text.shell import literal_commands, split_commands
from gatewright.text.shell.strict import strict

SPLIT = [
    ("a 'b c' \"d e\" f\\ g # h", [["a", "b c", "d e", "f g"]]),
    ("a | b && c; d\ne &", [["a"], ["b"], ["c"], ["d"], ["e"]]),
    ('a "$(b "c")" `d`', [["b", "c"], ["d"], ["a", "$(...)", "$(...)"]]),
    ("a <(b) > $(c)", [["b"], ["c"], ["a"]]),
    ("if [[ a < b && c ]]; then d; fi", [[], ["d"]]),
    ("a $((1 + (2))) $(($(b) + 1))", [["b"], ["a", "$(...)", "$(...)"]]),
    ("((a); b)", [["a"], ["b"]]),
    ("a ${b:-c; $(d)}", [["d"], ["a", "${b:-c; $(...)}"]]),
    ("a $'b\\'c'; d", [["a", "$b\\'c"], ["d"]]),
    ('a "$(case b in c) d;; esac)"; e', [["case", "b", "in", "c"], ["d"], ["esac"], ["a", "$(...)"], ["e"]]),
    ("a <<E\nb\n\tE\nc\nE\nd", [["a"], ["d"]]),
    ("a <<-E\n\tb\n\tE\nd", [["a"], ["d"]]),
    ("a <<E\r\nb\r\nE\r\nd\r\n", [["a"], ["d"]]),
    ("a 'b; c", [["a", "b; c"]]),
    ('a "b $(c', [["c"], ["a", "b $(...)"]]),
]
LITERAL = [
    ("gatewright status", [["gatewright", "status"]]),
    ("  a\t--b=c,d @e +f ./g:h  ", [["a", "--b=c,d", "@e", "+f", "./g:h"]]),
    ("a && b; c\n\nd;\n", [["a"], ["b"], ["c"], ["d"]]),
    ("a &&\nb", [["a"], ["b"]]),
    ("a '$(b) `c` \\ ! * ; \"'", [["a", '$(b) `c` \\ ! * ; "']]),
    ('a "b && c | d > e # \'"', [["a", "b && c | d > e # '"]]),
    ("a b'c'\"d\" ''", [["a", "bcd", ""]]),
    ("a r\u00e9sum\u00e9.md", [["a", "r\u00e9sum\u00e9.md"]]),
    ("a if done = b", [["a", "if", "done", "=", "b"]]),
    ("a 2>&1 b", [["a", "b"]]),
    ("a 2 > b", [["a", "2"]]),
    ("A=1 a B=2", [["a", "B=2"]]),
    ("'A=1' a", [["A=1", "a"]]),
    ("a <<'E'\n$(b)\nE", [["a"]]),
    ('a <<"E"\n$(b)\nE', [["a"]]),
    ("a <<'E'\nb\nE\nc\nE", [["a"], ["c"], ["E"]]),
    ("a <<'E' && b\nc\nE\n", [["a"], ["b"]]),
    # Only the exact line closes a here-document, so `c` is a command and not the text of a second one.
    ("a <<'E'\n\tE\nb <<'F'\nE\nc\nF", [["a"], ["c"], ["F"]]),
]
NOT_LITERAL = {
    "nothing": ["", " \n", "2>&1", "a; <<'E'\nE"],
    "expansion": ["a $b", "a ${b}", "a $(b)", "a `b`", "a $((1))", "a $'b'", 'a $"b"', "a {b,c}", "a !b", "a =b"],
    "expansion in quotes": ['a "$b"', 'a "`b`"', 'a "b!"', 'a "b\\"c"', "A=$b a", "a \"'$b'\""],
    "glob or tilde": ["a *", "a b?", "a [b]", "a ~", "a ~/b", "A=~ a", "a ^b", "a %b"],
    "escape": ["a \\b", "a \\\nb", "a b\\\nc", "a > \\\nb", "a \\"],
    "comment": ["a # b", "# a\nb", "a;#b", "a b#c", "a #'\nb\n#'"],
    "keyword": ["if a; then b; fi", "time a", "! a", "{ a; }", "coproc a", "A=1 time a", "'time' a", "[[ a ]]"],
    "subshell": ["(a)", "((a))", "a() b", "a <(b)", "a > >(b)", "A=(b)"],
    "operator": ["a | b", "a || b", "a & b", "a &", "a |& b", "a;; b", "a ;& b"],
    "missing command": ["; a", "&& a", "a &&", "a &&\n", "a && ; b", "a; ; b", "a\n&& b"],
    "odd character": ["a\r\nb", "a 'b\rc'", "a\u00a0b", "a\fb", "a 'b\0'", "a <<'E'\nE\0\nb\nE"],
    "quote": ["a 'b", 'a "b', "a 'b\nc'", 'a "b\nc"'],
    "redirection": ["a < b", "a 2> b", "a 1> b", "a &> b", "a >| b", "a <> b", "a >&2", "a <<< b", "a >", "a > $b"],
    "like 2>&1": ["a 2>&1b", "a 2>&11", "a 12>&1", "a2>&1", "a 2>&-", "a 2>&'1'"],
    "delimiter": ["a <<E\nE", 'a <<"$E"\n$E', "a <<-'E'\nE", "a <<'E'F\nEF", "a <<''\n\n", "a 3<<'E'\nE"],
    "unclosed here-document": ["a <<'E'", "a <<'E'\nb", "a <<'E'\n\tE", "a <<'E'\nE ", "a <<'E' <<'F'\nE"],
    "after a here-document": ["a <<'E'\nE\n$(b)\nE", "a <<'E' | b\nE"],
}


@pytest.mark.parametrize(("script", "words"), SPLIT)
def test_any_script_is_split(script, words):
    assert [command.words for command in split_commands(script)] == words


@pytest.mark.parametrize("opener", ["$(", "${", '"${', "(", "$((", "<(", "[[ $("])
def test_deep_nesting_does_not_overflow_the_stack(opener):
    script = opener * 2000 + "a" + ")" * 4000
    split_commands(script)
    assert strict(script) is None
    assert literal_commands(script) is None


@pytest.mark.parametrize(("script", "words"), LITERAL)
def test_a_literal_script_gives_its_commands(script, words):
    commands = literal_commands(script)
    assert [command.words for command in commands] == words
    assert [vars(command) for command in commands] == [vars(command) for command in split_commands(script)]


@pytest.mark.parametrize("reason", NOT_LITERAL)
def test_anything_else_is_not_literal(reason):
    assert [script for script in NOT_LITERAL[reason] if literal_commands(script) is not None] == []


def test_a_literal_command_keeps_its_assignments_and_redirections():
    first, second, third = literal_commands("A='b c' d >e 2>&1 && cat >> 'f g' <<'END'\n$h\n END\nEND\ni")
    assert (first.assignments, first.words, first.writes, first.then) == ({"A": "b c"}, ["d"], ["e"], "&&")
    assert (second.writes, second.stdin, second.then) == (["f g"], "$h\n END\n", "\n")
    assert (third.words, third.then) == (["i"], "")


@pytest.mark.parametrize(
    ("script", "programs"),
    [
        ("[[ $(./a) == 1 ]]", ["a"]),
        ('[[ -n "`a`" && -s <(b) ]] && c', ["a", "b", "c"]),
        ("[[ $x == '$(a)' || $x < b ]]", []),
    ],
)
def test_commands_inside_a_conditional_are_listed(script, programs):
    assert [command.program for command in split_commands(script) if command.words] == programs


@pytest.mark.parametrize("operator", ["||", "&&", "|"])
@pytest.mark.parametrize(
    "group",
    ["(./a.sh)", "{ ./a.sh; }", "[[ -f a ]]", "((n > 1))", "( { a; } )", "{\na\n} 2>/dev/null", "(a) 2>&1"],
)
def test_the_operator_after_a_group_is_kept(group, operator):
    assert split_commands(f"{group} {operator} b")[0].then == operator


@pytest.mark.parametrize("script", ["a; [[ -f b ]] || c", "a; >b || c", "{ a; }; >b || c", "a; echo } || c"])
def test_an_operator_is_not_given_to_an_earlier_command(script):
    assert [command.then for command in split_commands(script)] == [";", "||", ""]
