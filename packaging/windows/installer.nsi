; Built by windows_installer.py, which writes contents.nsh and the pictures beside this file.

Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off

!include contents.nsh
!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh
!include WinVer.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\BDX"
!define CLASSES "Software\Classes"
!define EXIT_IN_USE 3
!define EXIT_UNFIT 4

Name "BDX"
Caption "BDX ${VERSION} Setup"
BrandingText "BDX ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\BDX"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation

VIProductVersion "${VERSION_NUMBERS}"
VIAddVersionKey ProductName "BDX"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey FileDescription "BDX Setup"
VIAddVersionKey LegalCopyright ""

!define MUI_ICON bdx.ico
!define MUI_UNICON bdx.ico
!define MUI_WELCOMEFINISHPAGE_BITMAP side.bmp
!define MUI_WELCOMEPAGE_TITLE "Install BDX ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "BDX tells from a vibration file whether a rolling bearing is damaged, \
    where, and how long it will last.$\n$\nIt installs for you alone, and needs neither administrator \
    rights nor a network.$\n$\nAn earlier version is replaced. Your plants, local models and settings \
    stay as they are."
!insertmacro MUI_PAGE_WELCOME
!define MUI_COMPONENTSPAGE_NODESC
!insertmacro MUI_PAGE_COMPONENTS
!define MUI_PAGE_CUSTOMFUNCTION_LEAVE CheckFolder
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TITLE "BDX is installed"
!define MUI_FINISHPAGE_TEXT "You will find it in the Start menu. To see what it does, choose Try the demo."
!define MUI_FINISHPAGE_RUN "$INSTDIR\BDX.exe"
!define MUI_FINISHPAGE_RUN_TEXT "Launch BDX now"
!insertmacro MUI_PAGE_FINISH

!define MUI_UNCONFIRMPAGE_TEXT_TOP "BDX will be removed. Your plants, local models and settings stay."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse MESSAGE
    MessageBox MB_OK|MB_ICONEXCLAMATION "${MESSAGE}" /SD IDOK
    SetErrorLevel ${EXIT_UNFIT}
    Abort
!macroend

; Windows lets nobody write to a library that a running program has loaded.
!macro WaitUntilClosed FOLDER
    ${DoWhile} ${FileExists} "${FOLDER}\python311.dll"
        ClearErrors
        FileOpen $0 "${FOLDER}\python311.dll" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "BDX is running. Close its windows and \
                stop any bdx command, then choose Retry." /SD IDCANCEL IDCANCEL`
            SetErrorLevel ${EXIT_IN_USE}
            Quit
        ${EndIf}
    ${Loop}
!macroend

; Each version's own uninstaller knows which files it brought.
!macro RemoveEarlier FOLDER
    ${If} ${FileExists} "${FOLDER}\Uninstall BDX.exe"
        DetailPrint "Removing the earlier version"
        ExecWait '"${FOLDER}\Uninstall BDX.exe" /S _?=${FOLDER}'
        Delete "${FOLDER}\Uninstall BDX.exe"
        RMDir "${FOLDER}"
    ${EndIf}
!macroend

!macro EditPath ACTION
    nsExec::Exec '"$INSTDIR\python.exe" -B "$INSTDIR\user_path.py" ${ACTION} "$INSTDIR\bin"'
    Pop $0
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

!macro FileKind NAME DESCRIPTION
    WriteRegStr HKCU "${CLASSES}\${NAME}" "" "${DESCRIPTION}"
    WriteRegStr HKCU "${CLASSES}\${NAME}\DefaultIcon" "" "$INSTDIR\BDX.exe,0"
    WriteRegStr HKCU "${CLASSES}\${NAME}\shell\open\command" "" '"$INSTDIR\BDX.exe" "%1"'
!macroend

; These add BDX to "Open with", and leave the suffix's own program as it is.
!macro Offer SUFFIX
    WriteRegStr HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids" BDX.Recording ""
!macroend

!macro Withdraw SUFFIX
    DeleteRegValue HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids" BDX.Recording
    DeleteRegKey /ifempty HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids"
    DeleteRegKey /ifempty HKCU "${CLASSES}\${SUFFIX}"
!macroend

Function CheckFolder
    StrLen $0 $INSTDIR
    ${If} $0 > ${LONGEST_FOLDER}
        !insertmacro Refuse "Choose a folder whose path has at most ${LONGEST_FOLDER} characters."
    ${EndIf}
    ${IfNot} ${FileExists} "$INSTDIR\Uninstall BDX.exe"
        ${If} ${FileExists} "$INSTDIR\*.exe"
        ${OrIf} ${FileExists} "$INSTDIR\*.dll"
            !insertmacro Refuse "Another program is in $INSTDIR. Choose a folder for BDX alone."
        ${EndIf}
    ${EndIf}
    ClearErrors
    CreateDirectory $INSTDIR
    GetTempFileName $0 $INSTDIR
    ${If} ${Errors}
        !insertmacro Refuse "You may not write to $INSTDIR. Choose a folder of your own."
    ${EndIf}
    Delete $0
FunctionEnd

Section "BDX, with its models and manual"
    SectionIn RO
    Call CheckFolder
    ReadRegStr $1 HKCU "${ENTRY}" InstallLocation
    !insertmacro WaitUntilClosed $INSTDIR
    ${If} $1 != ""
        !insertmacro WaitUntilClosed $1
        !insertmacro RemoveEarlier $1
    ${EndIf}
    !insertmacro RemoveEarlier $INSTDIR

    ; The uninstaller comes first, so that an interrupted installation can be removed or repeated.
    SetOutPath $INSTDIR
    WriteUninstaller "$INSTDIR\Uninstall BDX.exe"
    WriteRegStr HKCU "${ENTRY}" DisplayName "BDX"
    WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\BDX.exe"
    WriteRegStr HKCU "${ENTRY}" InstallLocation $INSTDIR
    WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\Uninstall BDX.exe"'
    WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\Uninstall BDX.exe" /S'
    WriteRegDWORD HKCU "${ENTRY}" EstimatedSize ${SIZE_KB}
    WriteRegDWORD HKCU "${ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${ENTRY}" NoRepair 1

    DetailPrint "Copying BDX"
    SetDetailsPrint none
    File /r "${FILES}/*"
    SetDetailsPrint both

    CreateShortcut "$SMPROGRAMS\BDX.lnk" "$INSTDIR\BDX.exe"
    !insertmacro FileKind BDX.Plant "BDX plant"
    !insertmacro FileKind BDX.Recording "Vibration recording"
    WriteRegStr HKCU "${CLASSES}\.bdx" "" BDX.Plant
    !insertmacro ForEachSuffix Offer
    ${RefreshShellIcons}
SectionEnd

Section /o "Desktop shortcut" DESKTOP_SHORTCUT
    CreateShortcut "$DESKTOP\BDX.lnk" "$INSTDIR\BDX.exe"
SectionEnd

Section "The bdx command, on your PATH"
    !insertmacro EditPath add
SectionEnd

Function .onInit
    ${IfNot} ${AtLeastBuild} 17763
        !insertmacro Refuse "BDX needs Windows 10, version 1809, or later."
    ${EndIf}
    ${GetParameters} $0
    ClearErrors
    ${GetOptions} $0 /SHORTCUT $1
    ${IfNot} ${Errors}
    ${OrIf} ${FileExists} "$DESKTOP\BDX.lnk"
        !insertmacro SelectSection ${DESKTOP_SHORTCUT}
    ${EndIf}
FunctionEnd

Section Uninstall
    !insertmacro WaitUntilClosed $INSTDIR
    !insertmacro EditPath remove
    DetailPrint "Removing BDX"
    SetDetailsPrint none
    !insertmacro DeleteInstalledFiles
    SetDetailsPrint both
    Delete "$INSTDIR\Uninstall BDX.exe"
    RMDir $INSTDIR
    Delete "$SMPROGRAMS\BDX.lnk"
    Delete "$DESKTOP\BDX.lnk"

    !insertmacro ForEachSuffix Withdraw
    ReadRegStr $0 HKCU "${CLASSES}\.bdx" ""
    ${If} $0 == BDX.Plant
        DeleteRegValue HKCU "${CLASSES}\.bdx" ""
        DeleteRegKey /ifempty HKCU "${CLASSES}\.bdx"
    ${EndIf}
    DeleteRegKey HKCU "${CLASSES}\BDX.Plant"
    DeleteRegKey HKCU "${CLASSES}\BDX.Recording"
    DeleteRegKey HKCU "${ENTRY}"
    ${RefreshShellIcons}
SectionEnd
