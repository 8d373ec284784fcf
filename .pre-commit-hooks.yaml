# A changed model can break an unchanged trainer, so this hook checks the whole repository.
- id: outlayer
  name: outlayer
  description: Check that each network's output layer matches its loss and its labels.
  entry: outlayer lint --force-exclude
  language: python
  files: (?i)(\.(pyw?|ipynb|ya?ml|json|toml|keras|h5|hdf5|pb)|(^|/)[^./]+)$
  pass_filenames: false
  require_serial: true

- id: outlayer-changed
  name: outlayer (changed files)
  description: Check only the changed files, and the modules that they import.
  entry: outlayer lint --force-exclude
  language: python
  files: (?i)(\.(pyw?|ipynb|ya?ml|json|toml|keras|h5|hdf5|pb)|(^|/)[^./]+)$
  require_serial: true
