- id: guard
  name: guard
  description: Finds hidden text and prompt injection in the files of a commit. It needs an installed guard-cli.
  entry: guard-cli scan --
  language: system
