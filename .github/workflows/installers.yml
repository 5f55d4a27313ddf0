name: Installers

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install the build tools
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends nsis gcc-mingw-w64-x86-64-win32 binutils \
            libgl1 libegl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(python -c 'import bdx_desktop; print(bdx_desktop.__version__)')"
      - run: python run.py package
      - uses: actions/upload-artifact@v4
        with:
          name: installers
          path: dist/
          compression-level: 0
          if-no-files-found: error

  windows:
    needs: build
    runs-on: windows-latest
    timeout-minutes: 30
    env:
      FOLDER: 'C:\Wartung Süd\BDX'
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: installers
      - name: Install, then upgrade over itself
        run: |
          $installer = (Get-Item BDX-Setup-*.exe).FullName
          foreach ($round in 1, 2) {
            $setup = Start-Process $installer "/S /D=$env:FOLDER" -Wait -PassThru
            if ($setup.ExitCode -ne 0) { throw "The installer ended with $($setup.ExitCode)" }
          }
      - name: Self-test
        run: '& "$env:FOLDER\bin\bdx.exe" selftest selftest'
      - name: Open and close BDX.exe
        run: |
          $window = Start-Process "$env:FOLDER\BDX.exe" -PassThru
          Start-Sleep 30
          if (-not ($window.CloseMainWindow() -and $window.WaitForExit(60000))) { throw "No window" }
          $log = Get-Content -Raw "$env:LOCALAPPDATA\BDX\logs\bdx.log"
          if ($log -cmatch "ERROR") { throw $log }
      - name: Uninstall
        run: |
          Start-Process "$env:FOLDER\Uninstall BDX.exe" /S -Wait
          if (Test-Path $env:FOLDER) { Get-ChildItem -Recurse $env:FOLDER; throw "Files were left" }
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: selftest-windows
          path: selftest/

  linux:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: installers
      - run: sudo apt-get update && sudo apt-get install -y ./bdx_*.deb
      - run: bdx selftest selftest
