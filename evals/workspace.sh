#!/bin/sh
# Makes the current folder a git repository of the example project, without the documents that would give answers away.
set -eu
example=$(dirname "$0")/../examples/hours
for name in AGENTS.md README.md gatewright.yaml hours tests; do
  cp -R "$example/$name" .
done
echo __pycache__/ >.gitignore
git init -q
git add -A
git -c user.name=Eval -c user.email=eval@example.com commit -q -m "Add the time log"
