finish: >-
  Make one commit in the project's style. Make a branch, push or pull request only on request: a pull request with
  `gh pr create`, and the output of `gatewright attest --format markdown` as its text.
guide: implement-guide
stops:
  - name: plan
    title: Blueprint
    skill: blueprint
    document: "{plans}/{slug}.md"
    companions: ["{plans}/backlogs/{slug}-backlog.md"]
    kind: blueprint
    may-be-given: true
  - name: work
    task: carry out the blueprint
    document: "{plans}/{slug}.md"
    completes: [Departures, Proofs]
    shows: [Departures]
    may-write: ["**"]
    needs: [tasks, checks, proofs, review, repairs, new-tests]
    optional: [proofs]
    reviewer: gatewright-reviewer
    send-back: 3
