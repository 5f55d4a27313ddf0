/* BDX.exe: pythonw.exe under BDX's own name and icon, for the taskbar, Task Manager and "Open with". */

#include <windows.h>

__declspec(dllimport) int Py_Main(int count, wchar_t **arguments);

void start(void)
{
    static wchar_t *options[] = {L"-B", L"-m", L"bdx_desktop"};
    const int added = ARRAYSIZE(options);
    int count;
    wchar_t **given = CommandLineToArgvW(GetCommandLineW(), &count);
    wchar_t **arguments = LocalAlloc(LPTR, (count + added + 1) * sizeof *arguments);

    arguments[0] = given[0];
    for (int i = 0; i < added; i++)
        arguments[1 + i] = options[i];
    for (int i = 1; i < count; i++)
        arguments[added + i] = given[i];
    ExitProcess(Py_Main(count + added, arguments));
}
