"""Telling a Rust file's tests from its code."""

import pytest

from gatewright.text.rust_tests import has_same_code, old_code_with_new_tests

CODE = "use std::fmt;\n\npub fn two<'a>(x: &'a str) -> u8 {\n    3\n}\n"
MODULE = "#[cfg(test)]\nmod tests {{\n    #[test]\n    fn two() {{\n        {}\n    }}\n}}\n"


@pytest.mark.parametrize(
    "tests",
    [
        *(MODULE.format(line) for line in ('f("}");', "f('}');", 'f(r#""}"#);', "// }", "/* } */", "f('\\'', '{');")),
        "#[cfg(test)]\nmod tests;\n",
        "#[cfg(test)]\nuse std::{fs, io};\n",
        '/// Slow.\n#[ignore]\n#[tokio::test(flavor = "multi_thread")]\nasync fn two() { f([0; 3]); }\n',
        '#[cfg(all(test, feature = "std"))]\nmod tests {}\n',
    ],
)
def test_a_test_item_is_no_code(tests):
    assert has_same_code(CODE, CODE + tests) and has_same_code(CODE, tests + CODE)
    assert not has_same_code(CODE, f"{CODE}{tests}pub fn more() {{}}\n")


@pytest.mark.parametrize(
    "code",
    [
        "#[cfg(not(test))]\nfn f() {}\n",
        "#[cfg(any(test, unix))]\nfn f() {}\n",
        'const A: &str = "\n#[cfg(test)]\nmod a {}\n";\n',
        "// #[cfg(test)]\nfn f() {}\n",
        "#[cfg(test)] mod a {} fn f() {}\n",
    ],
)
def test_a_look_alike_is_code(code):
    assert not has_same_code(CODE, CODE + code)


def test_the_old_code_gets_the_new_tests_where_they_stood():
    def file(value, inner, outer):
        return f"mod inner {{\n    fn one() -> u8 {{\n        {value}\n    }}\n{inner}}}\n{outer}"

    inner, outer = "    #[test]\n    fn one_is_one() {}\n", MODULE.format("new();")
    old = file("0", "", MODULE.format("old();"))
    assert old_code_with_new_tests(old, file("let x = 1;\n        x", inner, outer)) == file("0", inner, outer)
