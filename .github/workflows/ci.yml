name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the migration tests run the released commit
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
  platforms:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: windows-latest
            tests: tests/windows tests/workflow/test_powershell.py
          - os: macos-latest
            tests: tests/install/test_launching.py tests/workflow/test_guard.py tests/workflow/test_powershell.py
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install --quiet --no-deps --require-hashes -r requirements.lock
      - run: python -m pip install --quiet --no-deps --no-build-isolation --editable .
      - run: gatewright lint --strict
      - run: python -m pytest ${{ matrix.tests }}
  action:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          strict: "true"
      - if: runner.os == 'Linux'
        uses: ./
        with:
          mode: test
          path: examples/guards
          client: latest
