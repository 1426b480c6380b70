version: 1
project:
  rules: [AGENTS.md]
  plans: plans
  specs: specs
  checks:
    - python3 -m unittest discover -s tests
  components:
    log: hours/log.py
    importer: hours/importer.py
    command-line: hours/cli.py
  trust:
    trusted: [the command's arguments, the user's own log]
    untrusted: [a file that someone else sent]
  invariants:
    - id: append-only
      question: Can this change or remove a row that is already in the log?
    - id: parsed-before-use
      question: Can text from a file reach the log or the terminal without being parsed?
