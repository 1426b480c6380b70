instructions: >-
  This run is quick, so load no skill, write no plan and start no reviewer. Make the smallest change that does what is
  asked, by the project's own rules. If behaviour changes, add a test that fails without the change. Never remove, skip
  or weaken a test to get it passing. If a check fails for a reason that is older than your change, say so and leave it.
  If the request is unclear, ask. If it turns out large, say so before you edit, and suggest a run without `--quick`.
  Run each `gatewright` command on its own, with no `cd` or pipe, so that it needs no permission. Commit nothing yet,
  and end by saying in a few lines what now works.
finish: >-
  Load no skill. Make one commit in the project's style. Make a branch, push or pull request only on request: a pull
  request with `gh pr create`, and the output of `gatewright attest --format markdown` as its text.
records-request: true
stops:
  - name: change
    title: Quick change
    task: make the change
    may-write: ["**"]
    needs: [checks, new-tests]
    refuses-empty: true
