# Both take proctor from PATH.
- id: proctor
  name: proctor run
  description: Runs the suites that changed since they last passed
  entry: proctor run --changed --fail-fast
  language: system
  pass_filenames: false
  always_run: true
- id: proctor-lint
  name: proctor lint
  description: Finds tests that cannot fail
  entry: proctor lint
  language: system
  pass_filenames: false
