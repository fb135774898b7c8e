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
          - { name: without xdist, python: "3.11", uninstall: pytest-xdist }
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

  lowest:
    name: lowest declared versions
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - run: python -m pip install --editable ".[dev]"
      # Only the package's own dependencies go down. The tools that test it stay current.
      - run: uv pip compile pyproject.toml --resolution lowest-direct --no-deps --output-file "$RUNNER_TEMP/lowest.txt"
      - run: python -m pip install --requirement "$RUNNER_TEMP/lowest.txt"
      - run: python -m pytest -q -n auto

  sdk:
    name: beside ${{ matrix.install }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        install: ["mcp==1.*", "fastmcp==2.*", "fastmcp==3.*"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - run: python -m pip install "${{ matrix.install }}" hypothesis
      - name: Install the plugin, and see that the SDK stays as it is
        run: |
          before=$(python -m pip freeze | grep '^mcp==')
          python -m pip install --upgrade ".[mcp]"
          python -m pip freeze | grep -x "$before"
      - run: python -m pytest -q tests/capture tests/declared/test_mcp.py
