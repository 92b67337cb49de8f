@echo off
rem Sets up a private Python for Katydid, without administrator rights, and installs the Grasshopper components.
rem Usage: double-click it, or give install, check or uninstall. Further options go to `katydid install`.
rem There are no bracketed blocks, because a bracket in a folder's name would end them.
setlocal DisableDelayedExpansion
set "download=%~dp0.."
set "base=%USERPROFILE%\.katydid"
if defined KATYDID_HOME set "base=%KATYDID_HOME%"
set "private=%base%\private"
set "python=%private%\engine\Scripts\python.exe"
set "PYTHONHOME="
set "PYTHONPATH="
set "status=1"

set "action=%~1"
if defined action goto chosen
set "action=install"
if exist "%python%" set /p "action=Katydid is installed. Type install, check or uninstall, and press Enter: "
:chosen
if /i "%action%"=="install" goto install
if /i "%action%"=="check" goto check
if /i "%action%"=="uninstall" goto uninstall
echo There is no such choice. Start again, and type install, check or uninstall.
goto end

:install
if not exist "%download%\pyproject.toml" goto not_unzipped
if not exist "%private%" mkdir "%private%"
set "uv=%private%\uv\uv.exe"
for %%p in (uv.exe) do if not "%%~$PATH:p"=="" set "uv=%%~$PATH:p"
if exist "%uv%" goto have_uv
echo Fetching uv, which sets up Python...
set "UV_UNMANAGED_INSTALL=%private%\uv"
powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"
if not exist "%uv%" goto no_download
:have_uv
set "UV_PYTHON_INSTALL_DIR=%private%\python"
set "UV_SYSTEM_CERTS=1"
if not defined UV_CACHE_DIR set "UV_CACHE_DIR=%private%\cache"
if not defined UV_PYTHON_PREFERENCE set "UV_PYTHON_PREFERENCE=only-managed"
rem The x86-64 build, also on ARM, because some libraries have no other.
if not defined UV_PYTHON set "UV_PYTHON=cpython-3.14-windows-x86_64-none"
rem Windows cannot replace the libraries of a running server.
"%python%" -P -m katydid_server stop >nul 2>&1
"%python%" -c "import sys; sys.exit(14 > sys.version_info.minor)" >nul 2>&1
if not "%errorlevel%"=="0" "%uv%" venv --clear --no-project --python "%UV_PYTHON%" "%private%\engine"
if not exist "%python%" goto no_download
echo Installing Katydid's engine...
pushd "%download%"
"%uv%" pip install --python "%python%" --reinstall-package katydid ".[dowhy]"
set "failed=%errorlevel%"
popd
if not "%failed%"=="0" goto no_download
"%python%" -P -m katydid_server install %2 %3 %4 %5
if not "%errorlevel%"=="0" goto end

:check
if not exist "%python%" goto not_installed
"%python%" -P -m katydid_server doctor
set "status=%errorlevel%"
goto end

:uninstall
if not exist "%python%" goto remove_python
"%python%" -P -m katydid_server uninstall
if not "%errorlevel%"=="0" goto not_removed
:remove_python
if exist "%private%" rmdir /s /q "%private%"
if exist "%private%" goto not_removed
rmdir "%base%" 2>nul
echo Removed Katydid's private Python.
set "status=0"
goto end

:not_unzipped
echo The rest of Katydid is not beside this script. Unzip the whole download, and start it from there.
goto end
:no_download
echo Katydid's engine could not be set up. Check the internet connection and the free disk space, and try again.
goto end
:not_installed
echo Katydid is not installed. Double-click this script to install it.
goto end
:not_removed
echo Some of Katydid could not be removed. Close Rhino, install again, and then uninstall.

:end
rem After a double-click the window would close before it could be read.
if "%~1"=="" pause
exit /b %status%
