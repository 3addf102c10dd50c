# Builds the desktop app on each system, and runs its self-test. Read docs/notices.md before
# passing a build on.
name: Desktop app

on: workflow_dispatch

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - name: Install OpenMP, which XGBoost needs
        if: runner.os == 'macOS'
        run: brew install libomp
      - run: python packaging/run.py build
      # An upload by itself would lose the links, and the right to run.
      - name: Pack for macOS
        if: runner.os == 'macOS'
        run: ditto -c -k --keepParent build/Stresslab.app build/Stresslab.zip
      - name: Pack for Windows
        if: runner.os == 'Windows'
        run: python -m zipfile -c build/Stresslab.zip build/Stresslab
      - uses: actions/upload-artifact@v4
        with:
          name: Stresslab-${{ runner.os }}
          path: build/Stresslab.zip
          retention-days: 7
