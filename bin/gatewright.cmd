@echo off
rem Gatewright's launcher for Windows. It tries what the shell script beside it tries, in the same order.
rem There is no label here, so either kind of line end will do. The last line runs the tool, and gives the status.
setlocal DisableDelayedExpansion
set "NoDefaultCurrentDirectoryInExePath=1"
set "runtime=%~dp0..\runtime"
set "python="
set "tool="
set "uv="

if exist "%runtime%\interpreter" for /f "usebackq delims=" %%p in ("%runtime%\interpreter") do if exist "%%p" set "python=%%p"
if not defined python for %%p in (gatewright.exe) do set "tool=%%~$PATH:p"
if not defined python if not defined tool if exist "%runtime%\start.py" for %%p in (py.exe python.exe) do if exist "%%~$PATH:p" (
  "%%~$PATH:p" -I -S -c "import sys; sys.exit(sys.hexversion < 0x30b0000)" <nul >nul 2>nul
  if not errorlevel 1 set "python=%%~$PATH:p"
)
if exist "%~dp0..\pyproject.toml" for %%p in (uv.exe) do set "uv=%%~$PATH:p"

set "run="
if defined uv set run="%uv%" tool run --quiet --from "%~dp0.." gatewright
if defined tool set run="%tool%"
if defined python set run="%python%" -I -S "%runtime%\start.py"

set "cause=Gatewright's tool is not installed"
if exist "%runtime%\start.py" set "cause=The Python that installed Gatewright has gone"
set "advice=Install it with Python 3.11 or later, and run `gatewright install`."
if exist "%~dp0..\pyproject.toml" set "advice=Install uv, or run `pipx install .` in a clone of Gatewright."
if not defined run if "%~1"=="hook" if not "%~2"=="--host" (
  echo {"systemMessage": "%cause%, so no approval is being enforced and no document is checked. %advice%"}
  exit /b 0
)
if not defined run (
  echo gatewright: %cause%, so nothing was checked. %advice% 1>&2
  exit /b 127
)
%run% %*
