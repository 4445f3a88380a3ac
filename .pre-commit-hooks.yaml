- id: karpctl-validate
  name: karpctl validate
  description: Checks a karpctl config, offline. Name the config, or Karpenter manifests, in args.
  entry: karpctl validate
  language: node
  # A config reads other files, so a change to any of them checks the whole config.
  files: \.(ya?ml|json|hbs|tf|tfvars|hcl)$
  pass_filenames: false
