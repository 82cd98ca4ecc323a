# Installs, updates or removes tabwire for this user, on Windows.
# Usage: install.ps1 [install|update] [ARCHIVE]     ARCHIVE is a local release, with SHA256SUMS beside it
#        install.ps1 uninstall [-Purge]
# TABWIRE_INSTALL_DIR is where the binary goes. TABWIRE_RELEASES is where releases come from.
param([string]$Action = 'install', [string]$Archive = '', [switch]$Purge)
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

# `scripts/package` puts the published address here.
$published=''
$releases = if ($env:TABWIRE_RELEASES) { $env:TABWIRE_RELEASES } else { $published }
$folder = if ($env:TABWIRE_INSTALL_DIR) { $env:TABWIRE_INSTALL_DIR } else { Join-Path $env:LOCALAPPDATA 'Programs\tabwire' }
$program = Join-Path $folder 'tabwire.exe'

function Invoke-Tabwire {
    & $program @args
    if ($LASTEXITCODE) { throw "tabwire $args failed." }
}

function Set-OnPath([bool]$wanted) {
    if ($env:TABWIRE_INSTALL_DIR) { return }
    # Unexpanded, so that the user's %VARIABLES% survive.
    $key = [Microsoft.Win32.Registry]::CurrentUser.OpenSubKey('Environment', $true)
    $entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ -and $_ -ne $folder })
    if ($wanted) { $entries += $folder }
    $key.SetValue('Path', ($entries -join ';'), 'ExpandString')
    # Setting a variable this way tells running programs that the environment has changed.
    [Environment]::SetEnvironmentVariable('TABWIRE_INSTALLING', '1', 'User')
    [Environment]::SetEnvironmentVariable('TABWIRE_INSTALLING', [NullString]::Value, 'User')
}

# A running program cannot be replaced or deleted, but it can be renamed.
function Move-Aside {
    if (Test-Path -LiteralPath $program) { Move-Item -LiteralPath $program "$program.$([guid]::NewGuid()).old" }
    Get-ChildItem -LiteralPath $folder -Filter 'tabwire.exe.*.old' | Remove-Item -ErrorAction SilentlyContinue
}

function Install-Release([string]$archive) {
    $work = (New-Item -ItemType Directory (Join-Path ([IO.Path]::GetTempPath()) ([guid]::NewGuid()))).FullName
    try {
        if (-not $archive) {
            if (-not $releases) { throw 'No download address is set. Give a local archive, or set TABWIRE_RELEASES.' }
            $name = 'tabwire-x86_64-pc-windows-msvc.zip'
            foreach ($file in $name, 'SHA256SUMS') {
                Invoke-WebRequest -UseBasicParsing -TimeoutSec 600 "$releases/latest/download/$file" -OutFile (Join-Path $work $file)
            }
            $archive = Join-Path $work $name
        }
        $item = Get-Item -LiteralPath $archive
        $sums = Join-Path $item.DirectoryName 'SHA256SUMS'
        $line = '^{0}\s+\*?{1}\s*$' -f (Get-FileHash -LiteralPath $archive -Algorithm SHA256).Hash, [regex]::Escape($item.Name)
        if (-not (@(Get-Content -LiteralPath $sums) -match $line)) {
            throw "$archive does not match its checksum in $sums. Nothing was installed."
        }
        Add-Type -AssemblyName System.IO.Compression.FileSystem
        [IO.Compression.ZipFile]::ExtractToDirectory($item.FullName, $work)
        $new = Get-Item -LiteralPath (Join-Path $work 'tabwire/tabwire.exe')
        New-Item -ItemType Directory -Force $folder | Out-Null
        Move-Aside
        Move-Item -LiteralPath $new.FullName $program
        "Installed $program"
    } finally {
        Remove-Item -LiteralPath $work -Recurse -Force
    }
}

if ($Action -notin 'install', 'update', 'uninstall') { $Archive = $Action; $Action = 'install' }
if ($Action -ne 'install' -and -not (Test-Path -LiteralPath $program)) { throw "tabwire is not installed in $folder." }
switch ($Action) {
    'install' {
        Install-Release $Archive
        Set-OnPath $true
        'Next, in a new terminal: tabwire setup'
    }
    'update' {
        Install-Release $Archive
        Invoke-Tabwire setup --refresh
    }
    'uninstall' {
        if ($Purge) { Invoke-Tabwire uninstall --purge } else { Invoke-Tabwire uninstall }
        Move-Aside
        Set-OnPath $false
        if (Get-ChildItem -LiteralPath $folder -Filter 'tabwire.exe.*.old') {
            "tabwire is still running. Once your browser and agents have quit, delete the .old files in $folder."
        } elseif (-not (Get-ChildItem -LiteralPath $folder -Force)) {
            Remove-Item -LiteralPath $folder
        }
    }
}
