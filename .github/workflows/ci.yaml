name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          # The test of an upgrade builds the release from the history.
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      # The end-to-end tests install Helm, Terraform, Kubernetes and the AWS emulator with it. The runner has Go.
      - uses: mamba-org/setup-micromamba@v2
      # As root, because the tests of the provisioner's image build it with buildah and run it under another user.
      - run: sudo --preserve-env env "PATH=$PATH" .ci/run
