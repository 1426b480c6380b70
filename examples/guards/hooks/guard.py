"""Stops a forced push."""

import json
import re
import sys

command = json.load(sys.stdin)["tool_input"]["command"]
if re.search(r"\bgit\b.*\bpush\b.* (--force|-f)(\s|$)", command):
    print("Use --force-with-lease, which cannot overwrite a colleague's work.", file=sys.stderr)
    sys.exit(2)
