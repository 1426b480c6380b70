"""Whether a file is code, by its type and by what is in it."""

import re

from gatewright.text.file_names import is_prose

# Each needs a language's syntax, not just one of its words: "import duties rose" and "class sizes: small" are prose.
_CODE_LINES = (
    # Definitions
    r"(?:async\s+)?def\s+\w+\(.*[:,(]$",
    r"class\s+[A-Z]\w*(?:\(.*\))?:$",
    r"(?:export\s+|public\s+)?class\s+\w+.*\{$",
    r"(?:export\s+|pub\s+|async\s+|default\s+)*(?:function|fn|func)\b.*\(.*[{};]$",
    # Imports
    r"import\s+[\w.]+(?:\s+as\s+\w+|(?:,\s*[a-z_.]+)*);?$(?<![.])",
    r"from\s+[\w.]+\s+import\s+[\w*(][\w, ]*$",
    r"""import\s.*["'];?$""",
    r'#include\s*[<"]',
    r"package\s+[\w.]+;?$(?<![.])",
    r"use\s+\w+::.*;$",
    # Assignments and calls
    r"(?:export\s+)?(?:const|let|var)\s+(?:mut\s+)?[\w{}\[\], ]+(?::[^=]+)?\s*=\s*\S",
    r"""[A-Za-z_][\w.\[\]]*\s*[-+:]?=\s*(?:[\w.]+\(.*|["'\[{].*|[\d.]+;?)$""",
    r"(?:await\s+)?[A-Za-z_][\w.!]*\(.*\);?$",
    # Control flow
    r"(?:if|elif|for|while|with)\s.*(?:[()\[\]=<>].*:|\{|;\s*(?:then|do))$",
    r"(?:try|else|finally|except[\w ]*):$",
    r"[})\]]+[;,]?$",
    r"\s{2,}return\b.*",
    # Shell, SQL and markup
    r"fi$|esac$|set\s+-[euxo]+\b",
    r"(?:SELECT\s.*\sFROM|INSERT\s+INTO|CREATE\s+TABLE|DELETE\s+FROM|DROP\s+TABLE)\s.*[;(]$",
    r"<(?:script|\?php)\b",
)
_CODE_LINE = rf"\s*(?:{'|'.join(_CODE_LINES)})"
_LINES_THAT_MAKE_A_PROGRAM = 3
_MAX_LINE_LENGTH = 300


def why_code(path: str, text: str) -> str:
    """What shows that this is code, or "". A line or two that is quoted within prose is not."""
    if not is_prose(path) and not path.lower().endswith((".csv", ".tsv")):
        return "its type"
    lines = []
    for line in text.splitlines():
        if line.strip() and not line.lstrip().startswith("```"):
            lines.append(line[:_MAX_LINE_LENGTH].rstrip())
    code_lines = [line for line in lines if re.match(_CODE_LINE, line)]
    has_shebang = any(line.startswith("#!/") for line in lines)
    is_mostly_code = bool(code_lines) and 2 * len(code_lines) >= len(lines)
    if has_shebang or is_mostly_code or len(code_lines) >= _LINES_THAT_MAKE_A_PROGRAM:
        return "its content"
    return ""
