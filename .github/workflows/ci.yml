name: CI

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - run: make lint

  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - run: python -m pip install --editable ".[dev]"
      - uses: ./.github/actions/output-economy
        with: { args: "-q -n auto" }

  test:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os || 'ubuntu-latest' }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: "oldest, without xdist", python: "3.11", install: "pytest==8.4.*", uninstall: pytest-xdist }
          - { name: newest, python: "3.x", options: "-n auto" }
          - name: beside other plugins
            python: "3.13"
            install: pytest-cov pytest-randomly pytest-asyncio syrupy
            options: -n auto --cov=pytest_output_economy
          - { name: Windows, os: windows-latest, python: "3.13", options: "-n auto" }
          - { name: macOS, os: macos-latest, python: "3.13", options: "-n auto" }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "${{ matrix.python }}" }
      - run: python -m pip install --editable ".[dev]" ${{ matrix.install }}
      - if: matrix.uninstall
        run: python -m pip uninstall --yes ${{ matrix.uninstall }}
      - run: python -m pytest -q ${{ matrix.options }}
