- id: slipcheck
  name: slipcheck
  description: Find the wrong steps in LaTeX derivations
  entry: slipcheck check
  language: python
  types: [text]
  files: (?i)\.(tex|ltx|latex)$
  # One run finds each file's root once, and uses every core itself.
  require_serial: true
